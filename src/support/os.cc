#include "support/os.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "support/bits.h"
#include "support/cgroup.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

class InputFile {
 public:
  explicit InputFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

CgroupLimits container_limits() {
  if (!vm_options().use_container_support) return {};
  static const CgroupLimits limits =
      read_cgroup_limits(read_file("/proc/self/cgroup", kMiB).value_or(""), "/sys/fs/cgroup");
  return limits;
}

int64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

struct StartTime {
  int64_t monotonic = monotonic_nanos();
  int64_t wall_clock = wall_clock_nanos();
};

const StartTime& start_time() {
  static const StartTime start;
  return start;
}

}  // namespace

int processor_count() {
  if (vm_options().active_processor_count > 0) return vm_options().active_processor_count;
  std::array<cpu_set_t, 8> allowed{};  // Room for the kernel's largest configuration, 8192 processors.
  sched_getaffinity(0, sizeof(allowed), allowed.data());
  const size_t count = std::max(CPU_COUNT_S(sizeof(allowed), allowed.data()), 1);
  return static_cast<int>(std::min(count, container_limits().processors.value_or(count)));
}

size_t physical_memory() {
  const size_t installed = sysconf(_SC_PHYS_PAGES) * kPageSize;
  return std::min(installed, container_limits().memory.value_or(installed));
}

void raise_open_file_limit() {
  constexpr rlim_t kMost = rlim_t{1} << 20;  // Some programs loop over, or allocate for, every descriptor.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kMost));
  setrlimit(RLIMIT_NOFILE, &limit);
}

int64_t monotonic_nanos() { return read_clock(CLOCK_MONOTONIC); }
int64_t wall_clock_nanos() { return read_clock(CLOCK_REALTIME); }
int64_t start_wall_clock_nanos() { return start_time().wall_clock; }

int64_t uptime_nanos() {
  const int64_t start = start_time().monotonic;
  return monotonic_nanos() - start;
}

std::string_view OsError::text() const { return std::strerror(number); }

Result<std::string, OsError> read_file(const std::string& path, size_t limit) {
  const InputFile file(path);
  if (file.descriptor() < 0) return OsError{errno};
  std::string text;
  std::array<char, 16 * kKiB> chunk;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.descriptor(), chunk.data(), chunk.size()))) {
    if (count < 0) return OsError{errno};
    if (text.size() + count > limit) return OsError{EFBIG};
    text.append(chunk.data(), count);
  }
  return text;
}

void write_text(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

Result<MappedFile, OsError> MappedFile::open(const std::string& path) {
  const InputFile file(path);
  struct stat status {};
  if (file.descriptor() < 0 || fstat(file.descriptor(), &status) != 0) return OsError{errno};
  if (!S_ISREG(status.st_mode)) return OsError{S_ISDIR(status.st_mode) ? EISDIR : ENODEV};
  const size_t size = status.st_size;
  if (size == 0) return MappedFile(std::span<const uint8_t>());
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) return OsError{errno};
  return MappedFile(std::span(static_cast<const uint8_t*>(start), size));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace bromo
