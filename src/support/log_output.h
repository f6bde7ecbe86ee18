#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/bits.h"
#include "support/result.h"

namespace bromo {

// The bracketed columns before a message. A column keeps the greatest width that it has needed.
class LogDecorators {
 public:
  // Takes names such as "time,level", or "none".
  static Result<LogDecorators, std::string> parse(std::string_view list);

  std::string prefix(std::string_view level, std::string_view tags);

 private:
  static constexpr size_t kCount = 12;

  std::bitset<kCount> chosen_;
  std::array<size_t, kCount> widths_{};
};

// Where log lines go: a standard stream, or a file that is set aside as NAME.0, NAME.1, ... when full.
class LogSink {
 public:
  // `name` is stdout, stderr or a path, in which %p is the process id and %t the time of start.
  // `options` are filecount and filesize.
  static Result<LogSink, std::string> open(std::string_view name, std::string_view options);

  void write(std::string_view line);

 private:
  bool start_file();

  int descriptor_ = -1;
  std::string path_;
  size_t file_count_ = 5;
  size_t file_size_ = 20 * kMiB;
  size_t written_ = 0;
};

}  // namespace bromo
