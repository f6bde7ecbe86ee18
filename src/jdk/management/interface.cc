#include "jdk/management/interface.h"

#include <unistd.h>

#include <atomic>

#include "heap/statistics.h"
#include "loading/unloading.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::management {
namespace {

constexpr jint kVersion = 0x20040000;

jint version() { return kVersion; }

jint optional_support(JNIEnv* /*env*/, uint32_t* support) {
  constexpr uint32_t kLowMemoryDetection = 1U << 0;
  constexpr uint32_t kOwnCpuTime = 1U << 3;
  constexpr uint32_t kOthersCpuTime = 1U << 4;
  constexpr uint32_t kHeldMonitors = 1U << 5;
  constexpr uint32_t kHeldSynchronizers = 1U << 6;
  constexpr uint32_t kAllocatedBytes = 1U << 7;
  *support = kLowMemoryDetection | kOwnCpuTime | kOthersCpuTime | kHeldMonitors | kHeldSynchronizers |
             kAllocatedBytes;
  return 0;
}

// -1 for what is not measured.
jlong long_attribute(Thread& /*thread*/, Handle collector, LongAttribute attribute) {
  if (collector) return collector_attribute(*collector, attribute);
  switch (attribute) {
    case LongAttribute::kLoadedClasses:
      return static_cast<jlong>(class_counts().loaded);
    case LongAttribute::kUnloadedClasses:
      return static_cast<jlong>(class_counts().unloaded);
    case LongAttribute::kStartedThreads:
      return static_cast<jlong>(thread_counts().started);
    case LongAttribute::kLiveThreads:
      return thread_counts().live;
    case LongAttribute::kPeakThreads:
      return thread_counts().peak;
    case LongAttribute::kDaemonThreads:
      return thread_counts().daemons;
    case LongAttribute::kStartTime:
      return start_wall_clock_nanos() / kNanosPerMilli;
    case LongAttribute::kUptime:
      return uptime_nanos() / kNanosPerMilli;
    case LongAttribute::kFlagCount:
      return static_cast<jlong>(flag_count());
    case LongAttribute::kProcessId:
      return getpid();
    case LongAttribute::kPhysicalMemory:
      return static_cast<jlong>(physical_memory());
    default:
      return -1;
  }
}

enum class Switch : jint { kVerboseGc = 21, kVerboseClass, kContentionTimes, kCpuTimes, kAllocatedBytes };

// These two cost nothing to measure, so only the library acts on them.
constinit std::atomic<bool> cpu_times_enabled = true;
constinit std::atomic<bool> allocated_bytes_enabled = true;

bool is_on(Thread& /*thread*/, Switch which) {
  switch (which) {
    case Switch::kVerboseGc:
      return log_enabled(LogLevel::kInfo, LogTag::kGc);
    case Switch::kVerboseClass:
      return log_enabled(LogLevel::kInfo, LogTag::kClassLoad);
    case Switch::kCpuTimes:
      return cpu_times_enabled;
    case Switch::kAllocatedBytes:
      return allocated_bytes_enabled;
    default:
      return false;
  }
}

void switch_log(std::string_view tags, bool on) {
  stop_the_world([&](const gc::WorldStopped& /*world*/) {
    configure_log(fmt::format("{}={}", tags, on ? "info" : "off")).take();
  });
}

bool turn(Thread& thread, Switch which, bool on) {
  const bool was_on = is_on(thread, which);
  if (which == Switch::kVerboseGc) switch_log("gc", on);
  if (which == Switch::kVerboseClass) switch_log("class+load", on);
  if (which == Switch::kCpuTimes) cpu_times_enabled = on;
  if (which == Switch::kAllocatedBytes) allocated_bytes_enabled = on;
  return was_on;
}

enum class Statistic : jint { kPeakThreads = 801, kPeakPoolUsage = 805 };

bool reset_statistic(Thread& /*thread*/, jvalue subject, Statistic statistic) {
  if (statistic == Statistic::kPeakThreads) reset_peak_thread_count();
  if (statistic == Statistic::kPeakPoolUsage) reset_pool_peak(*to_handle(subject.l));
  return statistic == Statistic::kPeakThreads || statistic == Statistic::kPeakPoolUsage;
}

Result<Handle> monitor_deadlocks(Thread& thread) { return deadlocked_threads(thread, true); }

Result<jint> dump_heap(Thread& thread) { return throw_unsupported(thread, "heap dumps"); }
Result<Ref> diagnostic_command(Thread& thread) { return throw_unsupported(thread, "diagnostic commands"); }

template <typename Function>
const void* slot(Function* function) {
  return reinterpret_cast<const void*>(function);
}

template <auto function>
const void* slot() {
  return slot(&Entry<function>::call);
}

}  // namespace

JVM_EXPORT const void* JVM_GetManagement(jint wanted_version) {
  constexpr const void* kNeverCalled = nullptr;
  static const void* const kTable[] = {
      kNeverCalled,
      kNeverCalled,
      slot(version),
      slot(optional_support),
      slot<fill_thread_infos>(),
      slot<memory_pools>(),
      slot<memory_managers>(),
      slot<pool_usage>(),
      slot<pool_peak_usage>(),
      slot<total_allocated_bytes>(),
      slot<allocated_bytes>(),
      slot<fill_allocated_bytes>(),
      slot<total_usage>(),
      slot<long_attribute>(),
      slot<is_on>(),
      slot<turn>(),
      kNeverCalled,
      slot<monitor_deadlocks>(),
      kNeverCalled,
      slot<flag_names>(),
      slot(describe_flags),
      kNeverCalled,
      slot<reset_statistic>(),
      slot<set_pool_sensor>(),
      slot<set_pool_threshold>(),
      slot<pool_collection_usage>(),
      slot<describe_collector_extras>(),
      slot<last_collection>(),
      slot<cpu_time>(),
      slot<fill_cpu_times>(),
      slot<dump_heap>(),
      slot<deadlocked_threads>(),
      slot<change_flag>(),
      kNeverCalled,
      slot<thread_infos>(),
      slot<announce_collections>(),
      slot<diagnostic_command>(),
      slot<diagnostic_command>(),
      slot<diagnostic_command>(),
      slot<diagnostic_command>(),
      slot<diagnostic_command>(),
  };
  return wanted_version == kVersion ? kTable : nullptr;
}

// Milliseconds since the whole heap was last examined. RMI collects when this grows too long.
JVM_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return enter(current_env(), [](Thread&) {
    return (uptime_nanos() - gc::history(gc::kMajorCollection).last.end_uptime_nanos) / kNanosPerMilli;
  });
}

}  // namespace bromo::management
