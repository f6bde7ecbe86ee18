#pragma once

// The lines of -Xlog:gc*, in the format that tools which read HotSpot's logs expect.

#include <cstdint>
#include <string>
#include <string_view>

#include "heap/heap.h"

namespace bromo::gc {

std::string_view cause_name(Cause cause);

// Logs the start and end of one pause, such as "Pause Young (Allocation Failure)".
class PauseLog {
 public:
  PauseLog(unsigned id, std::string title, size_t used_before);

  int64_t elapsed_nanos() const;
  void finish(const HeapUsage& after) const;

 private:
  struct ProcessorTime {
    double user = 0;
    double system = 0;
  };
  static ProcessorTime processor_time();

  unsigned id_;
  std::string title_;
  size_t used_before_;
  int64_t start_nanos_;
  ProcessorTime start_time_;
};

// Logs a part of a pause, with its duration, when it goes out of scope.
class PhaseLog {
 public:
  PhaseLog(unsigned id, std::string_view title);
  ~PhaseLog();

 private:
  unsigned id_;
  std::string_view title_;
  int64_t start_nanos_;
};

inline double millis(int64_t nanos) { return static_cast<double>(nanos) / 1e6; }

}  // namespace bromo::gc
