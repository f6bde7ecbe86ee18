// A contender sets header::kParked before it sleeps, which makes the next unlock wake one. That unlock clears
// the bit even if more are asleep, and the woken thread sets it again. So while one contender is on its way,
// the threads that barge ahead of it make no system calls.
//
// A woken virtual thread needs a carrier, and all of them may be blocked on this very lock. So virtual
// threads contend in a list of their own, and an unlock wakes one from each list.

#include "runtime/monitor_queue.h"

#include <immintrin.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "model/object.h"
#include "model/root_table.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "runtime/threads.h"
#include "runtime/virtual_threads.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using State = Waiter::State;

constexpr int kSpins = 40;

struct WaiterList {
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
  Waiter* take_first() {
    Waiter* const waiter = first;
    if (waiter != nullptr) remove(*waiter);
    return waiter;
  }
};

// Those of one object. They are in the table only while someone is in them.
struct Queues {
  WaiterList waiting;
  WaiterList blocked_threads;
  WaiterList blocked_virtual_threads;

  const Waiter* any_contender() const {
    return blocked_threads.first != nullptr ? blocked_threads.first : blocked_virtual_threads.first;
  }
  const Waiter* anyone() const { return waiting.first != nullptr ? waiting.first : any_contender(); }

  void add_contender(Waiter& waiter) {
    waiter.state = State::kContending;
    (waiter.thread != nullptr ? blocked_threads : blocked_virtual_threads).append(waiter);
  }
};

struct alignas(64) Shard {
  std::mutex mutex;
  std::unordered_multimap<uint32_t, Queues> by_hash;
};

uint32_t hash_of(Ref object) { return hash_word(object).load(std::memory_order_relaxed) & header::kHashMask; }

// Sole access to an object's queues. Whoever queues gives the object a hash first.
class LockedQueues {
 public:
  explicit LockedQueues(Ref object) : hash_(hash_of(object)), shard_(shard_of(hash_)), lock_(shard_.mutex) {
    for (auto [candidate, end] = shard_.by_hash.equal_range(hash_); candidate != end; ++candidate) {
      if (*candidate->second.anyone()->object == object) entry_ = candidate;
    }
  }
  ~LockedQueues() {
    if (exist() && entry_->second.anyone() == nullptr) shard_.by_hash.erase(entry_);
  }
  LockedQueues(const LockedQueues&) = delete;

  bool exist() const { return entry_ != shard_.by_hash.end(); }
  Queues* operator->() {
    if (!exist()) entry_ = shard_.by_hash.emplace(hash_, Queues());
    return &entry_->second;
  }

 private:
  static Shard& shard_of(uint32_t hash) {
    auto& shards = immortal<std::array<Shard, 64>>();
    return shards[hash % shards.size()];
  }

  const uint32_t hash_;
  Shard& shard_;
  const std::lock_guard<std::mutex> lock_;
  decltype(Shard::by_hash)::iterator entry_ = shard_.by_hash.end();
};

// Fails if the lock was free after all.
bool queue_as_contender(Waiter& waiter) {
  const Ref object = *waiter.object;
  LockedQueues queues(object);
  uint32_t word = lock_word(object).load();
  do {
    if ((word & header::kLocked) == 0) return false;
  } while (!lock_word(object).compare_exchange_weak(word, word | header::kParked));
  queues->add_contender(waiter);
  return true;
}

void queue_and_unlock(Waiter& waiter) {
  waiter.state = State::kWaiting;
  LockedQueues(*waiter.object)->waiting.append(waiter);
  unlock_object(*waiter.object);
}

void stop_waiting(Waiter& waiter) {
  if (waiter.state != State::kWaiting) return;
  LockedQueues queues(*waiter.object);
  if (waiter.state != State::kWaiting) return;
  queues->waiting.remove(waiter);
  waiter.state = State::kWoken;
}

void contend(Waiter& waiter) {
  Thread& thread = *waiter.thread;
  const StatusScope status(thread, ThreadStatus::kBlocked);
  while (!lock_or_stay_queued(waiter)) {
    block_until(thread, Deadline::kNever, [&] { return waiter.state == State::kWoken; });
  }
}

}  // namespace

Waiter::Waiter(Thread& blocked, Ref monitor, Purpose why)
    : thread(&blocked), object(&blocked.awaited_monitor), purpose(why) {
  *object = monitor;
}

Waiter::Waiter(Ref unmounted, Ref monitor, Purpose why)
    : virtual_thread(new_root(RootStrength::kStrong, unmounted)),
      object(new_root(RootStrength::kStrong, monitor)),
      purpose(why) {}

Waiter::~Waiter() {
  if (thread != nullptr) {
    *object = Ref();
  } else {
    free_root(virtual_thread);
    free_root(object);
  }
}

bool try_lock_object(Ref object) {
  return (lock_word(object).fetch_or(header::kLocked) & header::kLocked) == 0;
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

void lock_object(Thread& thread, Handle object) {
  if (spin_for_lock(*object)) return;
  identity_hash(thread, *object);
  Waiter waiter(thread, *object, Waiter::Purpose::kEnter);
  contend(waiter);
}

void unlock_object(Ref object) {
  if ((lock_word(object).fetch_sub(header::kLocked) & header::kParked) != 0) wake_contender(object);
}

bool lock_or_stay_queued(Waiter& waiter) {
  stop_waiting(waiter);
  if (waiter.state != State::kWoken) return false;
  while (!spin_for_lock(*waiter.object)) {
    if (queue_as_contender(waiter)) return false;
  }
  if (waiter.others_contend) lock_word(*waiter.object).fetch_or(header::kParked);
  return true;
}

void wake_contender(Ref object) {
  Thread* thread = nullptr;
  Ref virtual_thread;
  {
    LockedQueues queues(object);
    lock_word(object).fetch_and(~header::kParked);
    if (!queues.exist()) return;
    for (Waiter* waiter :
         {queues->blocked_threads.take_first(), queues->blocked_virtual_threads.take_first()}) {
      if (waiter == nullptr) continue;
      if (waiter->thread != nullptr) {
        thread = waiter->thread;
      } else {
        virtual_thread = *waiter->virtual_thread;
      }
      waiter->others_contend = queues->any_contender() != nullptr;
      waiter->state = State::kWoken;  // It may now vanish.
    }
  }
  if (thread != nullptr) wake(*thread);
  if (virtual_thread) unblock(virtual_thread);
}

bool await_notification(Thread& thread, Handle object, Deadline deadline) {
  const StatusScope status(
      thread, deadline == Deadline::kNever ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
  identity_hash(thread, *object);
  Waiter waiter(thread, *object, Waiter::Purpose::kWait);
  queue_and_unlock(waiter);
  block_until(thread, deadline, [&] { return waiter.state == State::kWoken || is_interrupted(thread); });
  contend(waiter);
  return waiter.is_notified;
}

Waiter* queue_to_enter(Thread& thread, Ref object) {
  identity_hash(thread, object);
  auto* waiter = new Waiter(thread.java_thread, object, Waiter::Purpose::kEnter);
  if (!queue_as_contender(*waiter)) unblock(thread.java_thread);
  return waiter;
}

Waiter* queue_to_wait(Thread& thread, Ref object) {
  identity_hash(thread, object);
  auto* waiter = new Waiter(thread.java_thread, object, Waiter::Purpose::kWait);
  queue_and_unlock(*waiter);
  return waiter;
}

void notify_waiters(Ref object, Notify how_many) {
  if (hash_of(object) == 0) return;
  LockedQueues queues(object);
  if (!queues.exist()) return;
  // They sleep on: the unlock will wake one, and by then it has a chance.
  while (Waiter* const waiter = queues->waiting.take_first()) {
    if (waiter->thread != nullptr) {
      set_status(*waiter->thread, ThreadStatus::kBlocked);
    } else {
      mark_notified(*waiter->virtual_thread);
    }
    waiter->is_notified = true;
    queues->add_contender(*waiter);
    lock_word(object).fetch_or(header::kParked);
    if (how_many == Notify::kOne) break;
  }
}

}  // namespace bromo
