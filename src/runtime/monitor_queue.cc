// A contender sets header::kParked before it sleeps, which makes the next unlock wake one. That unlock clears
// the bit even if more are asleep, and the woken thread sets it again. So while one contender is on its way,
// the threads that barge ahead of it make no system calls.

#include "runtime/monitor_queue.h"

#include <immintrin.h>

#include <array>
#include <mutex>

#include "model/object.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "runtime/threads.h"

namespace bromo {
namespace {

constexpr int kSpins = 40;

// Lives on the waiting thread's stack. The object is its thread's awaited_monitor, which collectors update.
struct Waiter {
  enum class State : uint8_t { kWaiting, kContending, kWoken };

  Thread* thread;
  std::atomic<State> state;
  bool others_contend = false;  // Set on waking.
  Waiter* previous = nullptr;
  Waiter* next = nullptr;
};

struct alignas(64) Queue {
  std::mutex mutex;
  Waiter* first = nullptr;
  Waiter* last = nullptr;

  void append(Waiter& waiter) {
    waiter.previous = last;
    waiter.next = nullptr;
    (last != nullptr ? last->next : first) = &waiter;
    last = &waiter;
  }
  void remove(Waiter& waiter) {
    (waiter.previous != nullptr ? waiter.previous->next : first) = waiter.next;
    (waiter.next != nullptr ? waiter.next->previous : last) = waiter.previous;
  }
};

constinit std::array<Queue, 256> queues;

Waiter* find_waiter(Waiter* from, Ref object, Waiter::State state) {
  while (from != nullptr && (from->thread->awaited_monitor != object || from->state != state))
    from = from->next;
  return from;
}

// Whoever queues gives the object a hash first.
Queue& queue_of(Ref object) {
  return queues[hash_word(object).load(std::memory_order_relaxed) % queues.size()];
}

bool spin_for_lock(Ref object) {
  for (int spin = 0; spin < kSpins; ++spin) {
    if ((lock_word(object).load(std::memory_order_relaxed) & header::kLocked) == 0 &&
        try_lock_object(object)) {
      return true;
    }
    _mm_pause();
  }
  return false;
}

// Fails if the lock was free after all.
bool queue_as_contender(Waiter& waiter, Ref object) {
  Queue& queue = queue_of(object);
  const std::lock_guard lock(queue.mutex);
  uint32_t word = lock_word(object).load();
  do {
    if ((word & header::kLocked) == 0) return false;
  } while (!lock_word(object).compare_exchange_weak(word, word | header::kParked));
  waiter.state = Waiter::State::kContending;
  queue.append(waiter);
  return true;
}

// The waiter is either contending already, or in no queue.
void contend(Waiter& waiter) {
  Thread& thread = *waiter.thread;
  const StatusScope status(thread, ThreadStatus::kBlocked);
  for (;;) {
    block_until(thread, Deadline::kNever, [&] { return waiter.state == Waiter::State::kWoken; });
    if (spin_for_lock(thread.awaited_monitor)) break;
    queue_as_contender(waiter, thread.awaited_monitor);
  }
  if (waiter.others_contend) lock_word(thread.awaited_monitor).fetch_or(header::kParked);
  thread.awaited_monitor = Ref();
}

}  // namespace

bool try_lock_object(Ref object) {
  return (lock_word(object).fetch_or(header::kLocked) & header::kLocked) == 0;
}

void lock_object(Thread& thread, Handle object) {
  if (spin_for_lock(*object)) return;
  identity_hash(thread, *object);
  thread.awaited_monitor = *object;
  Waiter waiter{&thread, Waiter::State::kWoken};
  contend(waiter);
}

void unlock_object(Ref object) {
  if ((lock_word(object).fetch_sub(header::kLocked) & header::kParked) != 0) wake_contender(object);
}

void wake_contender(Ref object) {
  Queue& queue = queue_of(object);
  Thread* woken = nullptr;
  {
    const std::lock_guard lock(queue.mutex);
    lock_word(object).fetch_and(~header::kParked);
    Waiter* const waiter = find_waiter(queue.first, object, Waiter::State::kContending);
    if (waiter == nullptr) return;
    waiter->others_contend = find_waiter(waiter->next, object, Waiter::State::kContending) != nullptr;
    queue.remove(*waiter);
    woken = waiter->thread;
    waiter->state = Waiter::State::kWoken;  // Its stack frame may now vanish.
  }
  wake(*woken);
}

bool await_notification(Thread& thread, Handle object, Deadline deadline) {
  const StatusScope status(
      thread, deadline == Deadline::kNever ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
  identity_hash(thread, *object);
  thread.awaited_monitor = *object;
  Waiter waiter{&thread, Waiter::State::kWaiting};
  Queue& queue = queue_of(*object);
  {
    const std::lock_guard lock(queue.mutex);
    queue.append(waiter);
  }
  unlock_object(*object);

  bool notified = true;
  block_until(thread, deadline,
              [&] { return waiter.state == Waiter::State::kWoken || is_interrupted(thread); });
  if (waiter.state == Waiter::State::kWaiting) {
    const std::lock_guard lock(queue.mutex);
    notified = waiter.state != Waiter::State::kWaiting;
    if (!notified) {
      queue.remove(waiter);
      waiter.state = Waiter::State::kWoken;
    }
  }
  contend(waiter);
  return notified;
}

void notify_waiters(Ref object, Notify how_many) {
  if ((hash_word(object).load(std::memory_order_relaxed) & header::kHashMask) == 0) return;
  Queue& queue = queue_of(object);
  const std::lock_guard lock(queue.mutex);
  // They sleep on: the unlock will wake one, and by then it has a chance.
  for (Waiter* waiter = queue.first;
       (waiter = find_waiter(waiter, object, Waiter::State::kWaiting)) != nullptr;) {
    set_status(*waiter->thread, ThreadStatus::kBlocked);
    waiter->state = Waiter::State::kContending;
    lock_word(object).fetch_or(header::kParked);
    if (how_many == Notify::kOne) break;
  }
}

}  // namespace bromo
