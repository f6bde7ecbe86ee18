#pragma once

// The blocking half of monitors: an object's lock bit, and the side table of threads that wait for it. It
// knows nothing of owners or recursion. Private to runtime/.

#include "runtime/handle.h"
#include "runtime/parking.h"

namespace bromo {

// Sets the lock bit if it is clear.
bool try_lock_object(Ref object);
void lock_object(Thread& thread, Handle object);
void unlock_object(Ref object);

// Unlocks the object, waits to be notified or interrupted, and locks it again. Returns whether it was
// notified.
bool await_notification(Thread& thread, Handle object, Deadline deadline);

// The caller holds the lock.
enum class Notify : uint8_t { kOne, kAll };
void notify_waiters(Ref object, Notify how_many);

}  // namespace bromo
