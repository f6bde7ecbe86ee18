#pragma once

#include <cstdint>

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// The whole of monitorenter and monitorexit; generated code calls them when its fast path gives up.
// Entering and waiting may freeze a virtual thread, so only a runtime call may do either; see freeze().
Result<void> enter_monitor(Thread& thread, Handle object);  // StackOverflowError if the lock stack is full.
Result<void> exit_monitor(Thread& thread, Handle object);

// For generated code that has released the lock and found header::kParked set. Reaches no safepoint.
void wake_contender(Ref object);
// Releases the lock stack's entries from `lock_base` up. Reaches no safepoint.
void release_locks(Thread& thread, uint32_t lock_base);

// JNI's locks, which need not nest with frames.
void enter_monitor_from_jni(Thread& thread, Handle object);
Result<void> exit_monitor_from_jni(Thread& thread, Handle object);
void release_jni_locks(Thread& thread);

bool holds_monitor(const Thread& thread, Ref object);

// Object.wait, notify and notifyAll. A timeout of 0 is none.
Result<void> wait_in_monitor(Thread& thread, Handle object, int64_t timeout_millis);
Result<void> notify_one(Thread& thread, Ref object);
Result<void> notify_all(Thread& thread, Ref object);

// A synchronized block in C++. A null object locks nothing.
class MonitorScope {
 public:
  MonitorScope(Thread& thread, Handle object);
  ~MonitorScope();
  MonitorScope(const MonitorScope&) = delete;

 private:
  Thread& thread_;
  Handle object_;
};

}  // namespace bromo
