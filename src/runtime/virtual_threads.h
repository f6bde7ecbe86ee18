#pragma once

// The VM's side of java.lang.VirtualThread's state machine, which it drives only for monitors.

#include <cstdint>

#include "runtime/handle.h"

namespace bromo {

// VirtualThread.state.
enum class VirtualState : int32_t {
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kPinned = 5,
  kTimedParked = 7,
  kTimedPinned = 8,
  kBlocking = 12,
  kBlocked = 13,
  kWaiting = 15,
  kWait = 16,
  kTimedWaiting = 17,
  kTimedWait = 18,
  kTerminated = 99,
};

void set_virtual_state(Ref virtual_thread, VirtualState state);
// As a platform thread would show it.
ThreadStatus virtual_status(Ref virtual_thread);

// Whether the thread runs a virtual thread that could leave it to wait for a monitor, unless it is pinned.
bool may_unmount(const Thread& thread);

// Object.wait() has begun, with a timeout of 0 for none, or has been notified.
void mark_waiting(Ref virtual_thread, int64_t timeout_millis);
void mark_notified(Ref virtual_thread);

// Has the library's unblocker thread schedule it. Reaches no safepoint.
void unblock(Ref virtual_thread);
// For that thread: waits until there are some, and takes them, chained through VirtualThread.next.
Ref take_unblocked(Thread& thread);

}  // namespace bromo
