#pragma once

// The blocking half of monitors: an object's lock bit, and the side table of threads that wait for it. It
// knows nothing of owners or recursion. Private to runtime/.

#include <atomic>
#include <cstdint>

#include "runtime/handle.h"
#include "runtime/parking.h"

namespace bromo {

// A place in a monitor's queues. An operating-system thread has it on its stack; an unmounted virtual thread
// owns one until it holds the lock.
struct Waiter {
  enum class Purpose : uint8_t { kEnter, kWait };
  enum class State : uint8_t { kWaiting, kContending, kWoken };  // Once woken, it is in no queue.

  Waiter(Thread& blocked, Ref monitor, Purpose why);
  Waiter(Ref unmounted, Ref monitor, Purpose why);
  ~Waiter();
  Waiter(const Waiter&) = delete;

  Thread* const thread = nullptr;
  Ref* const virtual_thread = nullptr;  // A root slot, if there is no `thread`.
  Ref* const object;                    // Collectors update it.
  const Purpose purpose;
  std::atomic<State> state = State::kWoken;
  bool is_notified = false;
  bool others_contend = false;  // Set on waking.
  Waiter* previous = nullptr;
  Waiter* next = nullptr;
};

// Sets the lock bit if it is clear. The second tries for about a microsecond.
bool try_lock_object(Ref object);
bool spin_for_lock(Ref object);
void lock_object(Thread& thread, Handle object);
void unlock_object(Ref object);

// Unlocks the object, waits to be notified or interrupted, and locks it again. Returns whether it was
// notified.
bool await_notification(Thread& thread, Handle object, Deadline deadline);

// For the current virtual thread, as it unmounts. It is scheduled when it may try for the lock. The second
// unlocks the object. None of these three reaches a safepoint.
Waiter* queue_to_enter(Thread& thread, Ref object);
Waiter* queue_to_wait(Thread& thread, Ref object);
// Ends any wait for a notification. Returns whether it took the lock.
bool lock_or_stay_queued(Waiter& waiter);

// The caller holds the lock.
enum class Notify : uint8_t { kOne, kAll };
void notify_waiters(Ref object, Notify how_many);

}  // namespace bromo
