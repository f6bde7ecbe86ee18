// The library's performance counters. They live in private memory, which no other process can attach to.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "jdk/natives/objects.h"
#include "jdk/natives/tables.h"
#include "model/object.h"
#include "runtime/exceptions.h"
#include "support/os.h"

namespace bromo {
namespace {

// A counter lasts as long as the process.
Result<Handle> new_counter(Thread& thread, Handle name, std::span<const std::byte> value, jint size) {
  if (!name) return throw_new(thread, kNullPointerException);
  if (size < 0) return throw_new(thread, kIllegalArgumentException);
  const auto bytes = static_cast<size_t>(size);
  void* storage = std::calloc(bytes + 1, 1);
  if (storage == nullptr) return throw_new(thread, kOutOfMemoryError);
  std::memcpy(storage, value.data(), std::min(value.size(), bytes));
  return new_direct_buffer(thread, storage, size);
}

Result<Handle> create_long(Thread& thread, Handle /*perf*/, Handle name, jint /*variability*/, jint /*units*/,
                           jlong value) {
  return new_counter(thread, name, std::as_bytes(std::span(&value, 1)), sizeof(value));
}

Result<Handle> create_bytes(Thread& thread, Handle /*perf*/, Handle name, jint /*variability*/,
                            jint /*units*/, Handle value, jint max_length) {
  if (!value) return throw_new(thread, kNullPointerException);
  return new_counter(thread, name, array_elements<std::byte>(*value), max_length);
}

Result<Handle> attach(Thread& thread) { return throw_unsupported(thread, "Perf.attach"); }
jlong ticks(Thread& /*thread*/) { return uptime_nanos(); }
jlong ticks_per_second(Thread& /*thread*/) { return 1'000'000'000; }

constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
constexpr VmNative kNatives[] = {
    native<create_long>(kPerf, "createLong"),
    native<create_bytes>(kPerf, "createByteArray"),
    native<attach>(kPerf, "attach0"),
    native<ticks>(kPerf, "highResCounter"),
    native<ticks_per_second>(kPerf, "highResFrequency"),
};

}  // namespace

std::span<const VmNative> perf_natives() { return kNatives; }

}  // namespace bromo
