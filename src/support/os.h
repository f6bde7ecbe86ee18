#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "support/result.h"

namespace bromo {

// What this process may use, after affinity, cgroup limits and -XX:ActiveProcessorCount.
int processor_count();
size_t physical_memory();

// Lifts the soft limit on open files towards the hard one, which servers count on.
void raise_open_file_limit();

inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

int64_t monotonic_nanos();
int64_t wall_clock_nanos();  // Since 1970.

// The VM's start is the first call of either, which parse_options() makes.
int64_t uptime_nanos();
int64_t start_wall_clock_nanos();

struct OsError {
  int number = 0;  // An errno.
  std::string_view text() const;
};

// Reads to the end, so it also serves pipes and /proc. Fails with EFBIG past `limit` bytes.
Result<std::string, OsError> read_file(const std::string& path, size_t limit);

// Writes all of `text` past stdio's buffers, so that it keeps its place among Java's output.
void write_text(int descriptor, std::string_view text);

// A regular file, mapped read-only.
class MappedFile {
 public:
  static Result<MappedFile, OsError> open(const std::string& path);

  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  explicit MappedFile(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  std::span<const uint8_t> bytes_;
};

}  // namespace bromo
