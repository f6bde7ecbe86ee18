#pragma once

#include <string_view>

#include "heap/heap.h"
#include "runtime/handle.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// The JNI function table that every thread gets. Set before the first attaches.
void set_jni_functions(const void* functions);

// Makes the calling OS thread known to safepoints, with no java.lang.Thread. It is running on return.
// The VM's own threads, such as the compiler's, need no more than this.
Thread& attach_current_thread();
// Gives it a java.lang.Thread. An empty name gets a default; a null group is the main group.
Result<void> adopt_as_java_thread(Thread& thread, std::string_view name, Handle group, bool daemon);
// Reports a pending exception as uncaught, runs Thread.exit() and wakes joiners, if it is a Java thread.
void detach_current_thread();

// Thread.start0().
Result<void> start_java_thread(Thread& thread, Handle java_thread);
// A daemon Java thread in the system group that runs C++, such as the signal dispatcher.
Result<void> start_service_thread(Thread& thread, std::string_view name, void (*run)(Thread& self));

// Makes the "system" and "main" groups and the first java.lang.Thread.
Result<void> create_main_java_thread(Thread& thread);
// Returns once `thread` is the only Java thread that is not a daemon.
void wait_for_other_threads(Thread& thread);

// Of Java threads.
struct ThreadCounts {
  uint64_t started = 0;
  uint32_t live = 0;
  uint32_t daemons = 0;
  uint32_t peak = 0;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();

// Null unless it is alive.
Thread* thread_of(Ref java_thread);
ThreadStatus status_of(const Thread& thread);
void set_status(Thread& thread, ThreadStatus status);

// All attached threads. Those with a null carrier_thread are the VM's own.
void for_each_thread(const gc::WorldStopped& world, FunctionRef<void(Thread&)> visit);

}  // namespace bromo
