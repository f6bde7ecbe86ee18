#pragma once

#include <cstdint>

#include "runtime/thread.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// A time on the monotonic clock, in nanoseconds.
enum class Deadline : int64_t { kNever = INT64_MAX };
Deadline deadline_after_nanos(int64_t nanos);
Deadline deadline_after_millis(int64_t millis);

// Every wait in the VM: blocks, letting safepoints pass, until `ready` holds or the time is up. Returns
// whether it held. `ready` is called while running. Whoever makes it true calls wake() afterwards.
bool block_until(Thread& thread, Deadline deadline, FunctionRef<bool()> ready);
// Also the VM's part of Thread.interrupt(), once Java has set the flag.
void wake(Thread& thread);

// Unsafe.park and unpark, and Thread.sleep.
void park(Thread& thread, Deadline deadline);
void unpark(Thread& thread);
Result<void> sleep(Thread& thread, int64_t nanos);

bool is_interrupted(const Thread& thread);
// Clears the flag, and says whether it was set.
bool take_interrupt(Thread& thread);

// Shows a status to Java while it lasts.
class StatusScope {
 public:
  StatusScope(Thread& thread, ThreadStatus status);
  ~StatusScope();
  StatusScope(const StatusScope&) = delete;

 private:
  Thread& thread_;
  ThreadStatus previous_;
};

// Blocks until the collector has pending references for the Reference Handler.
void wait_for_pending_references(Thread& thread);
void announce_pending_references();

}  // namespace bromo
