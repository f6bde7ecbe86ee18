#pragma once

// The table of functions through which libmanagement and libmanagement_ext reach the VM. The JDK ships no
// header for it; the order of the slots and all numbers here are fixed by those libraries.

#include <cstdint>

#include "jdk/entry.h"

namespace bromo::management {

enum class LongAttribute : jint {
  kLoadedClasses = 1,
  kUnloadedClasses = 2,
  kStartedThreads = 3,
  kLiveThreads = 4,
  kPeakThreads = 5,
  kDaemonThreads = 6,
  kStartTime = 7,
  kCompilationTime = 8,
  kCollectionTime = 9,
  kCollectionCount = 10,
  kUptime = 11,
  kFlagCount = 104,
  kProcessId = 201,
  kPhysicalMemory = 202,
  kCollectorExtraCount = 401,
};

enum class Threshold : jint { kUsageHigh = 901, kUsageLow, kCollectionUsageHigh, kCollectionUsageLow };

struct FlagRecord {
  enum class Type : jint { kBoolean = 1, kString, kLong, kDouble };
  enum class Origin : jint { kDefault = 1, kCommandLine };

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  uint32_t is_writable : 1;
  uint32_t is_external : 1;
  void* reserved[2];
};

// Describes a figure that a GcInfo has beyond the standard ones.
struct CollectorExtra {
  const char* name;
  char type;
  const char* description;
};

// The caller supplies the arrays.
struct CollectionRecord {
  jlong number;
  jlong start_millis;
  jlong end_millis;
  Handle usages_before;
  Handle usages_after;
  jint extras_capacity;
  jvalue* extras;
  jint extras_count;
};

// memory_beans.cc
Result<Handle> memory_pools(Thread& thread, Handle manager_or_null);
Result<Handle> memory_managers(Thread& thread, Handle pool_or_null);
Result<Handle> total_usage(Thread& thread, bool heap);
Result<Handle> pool_usage(Thread& thread, Handle pool);
Result<Handle> pool_peak_usage(Thread& thread, Handle pool);
Result<Handle> pool_collection_usage(Thread& thread, Handle pool);
void reset_pool_peak(Ref pool);
jlong collector_attribute(Ref collector, LongAttribute attribute);
jint describe_collector_extras(Thread& thread, Handle collector, CollectorExtra* extras, jint capacity);
Result<void> last_collection(Thread& thread, Handle collector, CollectionRecord* record);

// memory_notifications.cc
Result<void> set_pool_sensor(Thread& thread, Handle pool, Threshold threshold, Handle sensor);
jlong set_pool_threshold(Thread& thread, Handle pool, Threshold threshold, jlong bytes);
Result<void> announce_collections(Thread& thread, Handle collector, bool enabled);

// thread_beans.cc. The thread id 0 is the current thread, and a depth of -1 is the whole stack.
Result<jint> fill_thread_infos(Thread& thread, Handle ids, jint depth, Handle infos);
Result<Handle> thread_infos(Thread& thread, Handle ids_or_null, bool monitors, bool synchronizers,
                            jint depth);
Result<Handle> deadlocked_threads(Thread& thread, bool monitors_only);
jlong cpu_time(Thread& thread, jlong id, bool with_system_time);
void fill_cpu_times(Thread& thread, Handle ids, Handle times, bool with_system_time);
jlong allocated_bytes(Thread& thread, jlong id);
void fill_allocated_bytes(Thread& thread, Handle ids, Handle sizes);
jlong total_allocated_bytes(Thread& thread);

// flags.cc
size_t flag_count();
Result<Handle> flag_names(Thread& thread);
jint describe_flags(JNIEnv* env, Handle names_or_null, FlagRecord* records, jint capacity);
Result<void> change_flag(Thread& thread, Handle name);

}  // namespace bromo::management
