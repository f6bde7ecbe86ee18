#include "runtime/virtual_threads.h"

#include <atomic>
#include <mutex>

#include "model/root_table.h"
#include "runtime/fields.h"
#include "runtime/parking.h"
#include "runtime/threads.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using library::fields;

// Set in the state while another thread reads the frozen stack.
constexpr int32_t kSuspended = 1 << 8;

struct Unblocked {
  std::mutex mutex;
  Ref* first = new_root(RootStrength::kStrong, Ref());
  Thread* unblocker = nullptr;
};

// The library's fields are volatile, and its protocol counts on that.
template <typename T>
std::atomic<T>& volatile_field(Ref object, LibraryField<T> field) {
  return raw_field<std::atomic<T>>(object, field.offset);
}

}  // namespace

void set_virtual_state(Ref virtual_thread, VirtualState state) {
  volatile_field(virtual_thread, fields.virtual_thread_state) = static_cast<int32_t>(state);
}

ThreadStatus virtual_status(Ref virtual_thread) {
  switch (VirtualState{get(virtual_thread, fields.virtual_thread_state) & ~kSuspended}) {
    case VirtualState::kNew:
      return ThreadStatus::kNew;
    case VirtualState::kRunning: {
      const Ref carrier = get(virtual_thread, fields.virtual_thread_carrier);
      return carrier ? status_of(*thread_of(carrier)) : ThreadStatus::kRunnable;
    }
    case VirtualState::kParked:
    case VirtualState::kPinned:
      return ThreadStatus::kParked;
    case VirtualState::kTimedParked:
    case VirtualState::kTimedPinned:
      return ThreadStatus::kTimedParked;
    case VirtualState::kBlocking:
    case VirtualState::kBlocked:
      return ThreadStatus::kBlocked;
    case VirtualState::kWait:
      return ThreadStatus::kWaiting;
    case VirtualState::kTimedWait:
      return ThreadStatus::kTimedWaiting;
    case VirtualState::kTerminated:
      return ThreadStatus::kTerminated;
    default:
      return ThreadStatus::kRunnable;
  }
}

bool may_unmount(const Thread& thread) {
  const Ref self = thread.java_thread;
  return self != thread.carrier_thread &&
         VirtualState{get(self, fields.virtual_thread_state)} == VirtualState::kRunning &&
         get(self, fields.virtual_thread_continuation) ==
             get(thread.carrier_thread, fields.thread_continuation);
}

void mark_waiting(Ref virtual_thread, int64_t timeout_millis) {
  set(virtual_thread, fields.virtual_thread_notified, false);
  set(virtual_thread, fields.virtual_thread_timeout, timeout_millis);
  set_virtual_state(virtual_thread,
                    timeout_millis == 0 ? VirtualState::kWaiting : VirtualState::kTimedWaiting);
}

// In any other state, whoever changes it next looks at the flag.
void mark_notified(Ref virtual_thread) {
  volatile_field(virtual_thread, fields.virtual_thread_notified) = true;
  std::atomic<int32_t>& state = volatile_field(virtual_thread, fields.virtual_thread_state);
  int32_t seen = state;
  if (VirtualState{seen} == VirtualState::kWait || VirtualState{seen} == VirtualState::kTimedWait) {
    state.compare_exchange_strong(seen, static_cast<int32_t>(VirtualState::kBlocked));
  }
}

void unblock(Ref virtual_thread) {
  if (volatile_field(virtual_thread, fields.virtual_thread_is_listed).exchange(true)) return;
  auto& list = immortal<Unblocked>();
  std::unique_lock lock(list.mutex);
  set(virtual_thread, fields.virtual_thread_next, *list.first);
  Thread* const sleeper = *list.first ? nullptr : list.unblocker;
  store_root(list.first, virtual_thread);
  lock.unlock();
  if (sleeper != nullptr) wake(*sleeper);
}

Ref take_unblocked(Thread& thread) {
  auto& list = immortal<Unblocked>();
  Ref first;
  block_until(thread, Deadline::kNever, [&] {
    const std::lock_guard lock(list.mutex);
    list.unblocker = &thread;
    first = *list.first;
    store_root(list.first, Ref());
    return static_cast<bool>(first);
  });
  return first;
}

}  // namespace bromo
