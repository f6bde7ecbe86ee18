// Ownership and recursion. A thread holds an object if it is on its lock stack or among its JNI locks. While
// JNI holds it, all its entries on the lock stack are marked recursive; otherwise all but the oldest are.

#include "runtime/monitors.h"

#include <algorithm>
#include <span>

#include "runtime/continuations.h"
#include "runtime/exceptions.h"
#include "runtime/monitor_queue.h"
#include "runtime/virtual_threads.h"

namespace bromo {
namespace {

std::span<abi::LockEntry> lock_entries(const Thread& thread) { return {thread.lock_stack, thread.lock_top}; }

abi::LockEntry* newest_entry(const Thread& thread, Ref object) {
  for (uint32_t i = thread.lock_top; i-- > 0;) {
    if (thread.lock_stack[i].object == object) return &thread.lock_stack[i];
  }
  return nullptr;
}

abi::LockEntry* oldest_entry(const Thread& thread, Ref object) {
  for (abi::LockEntry& entry : lock_entries(thread)) {
    if (entry.object == object) return &entry;
  }
  return nullptr;
}

bool jni_holds(const Thread& thread, Ref object) {
  return std::find(thread.jni_locks.begin(), thread.jni_locks.end(), object) != thread.jni_locks.end();
}

// A virtual thread that is pinned, or has no memory for its frames, blocks its carrier instead.
bool try_unmount(Thread& thread, TopFrame top, FunctionRef<Waiter*()> queue) {
  if (!may_unmount(thread)) return false;
  Result<Pinned> pinned = freeze(thread, top, queue);
  if (!pinned.ok()) take_exception(thread);
  return pinned.ok() && pinned.value() == Pinned::kNo;
}

bool unmount_to_enter(Thread& thread, Handle object) {
  return try_unmount(thread, TopFrame::kJava, [&] {
    set_virtual_state(thread.java_thread, VirtualState::kBlocking);
    return queue_to_enter(thread, *object);
  });
}

bool unmount_to_wait(Thread& thread, Handle object, int64_t timeout_millis) {
  return try_unmount(thread, TopFrame::kWait, [&] {
    mark_waiting(thread.java_thread, timeout_millis);
    return queue_to_wait(thread, *object);
  });
}

bool drop_jni_lock(Thread& thread, Ref object) {
  const auto found = std::find(thread.jni_locks.rbegin(), thread.jni_locks.rend(), object);
  if (found == thread.jni_locks.rend()) return false;
  thread.jni_locks.erase(std::prev(found.base()));
  if (jni_holds(thread, object)) return true;
  if (abi::LockEntry* const entry = oldest_entry(thread, object)) {
    entry->recursive = 0;
  } else {
    unlock_object(object);
  }
  return true;
}

Thrown throw_not_owner(Thread& thread) {
  return throw_message(thread, kIllegalMonitorStateException, "current thread is not owner");
}

Result<void> notify(Thread& thread, Ref object, Notify how_many) {
  if (!holds_monitor(thread, object)) return throw_not_owner(thread);
  notify_waiters(object, how_many);
  return {};
}

}  // namespace

bool holds_monitor(const Thread& thread, Ref object) {
  return object != thread.awaited_monitor &&
         (newest_entry(thread, object) != nullptr || jni_holds(thread, object));
}

Result<void> enter_monitor(Thread& thread, Handle object) {
  if (thread.lock_top == thread.lock_capacity) return throw_stack_overflow(thread);
  const bool recursive = holds_monitor(thread, *object);
  if (!recursive && !spin_for_lock(*object)) {
    if (unmount_to_enter(thread, object)) return {};
    lock_object(thread, object);
  }
  thread.lock_stack[thread.lock_top++] = {*object, recursive ? 1U : 0U};
  return {};
}

Result<void> exit_monitor(Thread& thread, Handle object) {
  abi::LockEntry* const entry = newest_entry(thread, *object);
  if (entry == nullptr) return exit_monitor_from_jni(thread, object);
  if (entry->recursive == 0) unlock_object(*object);
  std::copy(entry + 1, thread.lock_stack + thread.lock_top, entry);
  --thread.lock_top;
  return {};
}

void release_locks(Thread& thread, uint32_t lock_base) {
  while (thread.lock_top > lock_base) {
    const abi::LockEntry entry = thread.lock_stack[--thread.lock_top];
    if (entry.recursive == 0) unlock_object(entry.object);
  }
}

void enter_monitor_from_jni(Thread& thread, Handle object) {
  if (!holds_monitor(thread, *object)) {
    lock_object(thread, object);
  } else if (abi::LockEntry* const entry = oldest_entry(thread, *object)) {
    entry->recursive = 1;
  }
  thread.jni_locks.push_back(*object);
}

Result<void> exit_monitor_from_jni(Thread& thread, Handle object) {
  if (!drop_jni_lock(thread, *object)) return throw_not_owner(thread);
  return {};
}

void release_jni_locks(Thread& thread) {
  while (!thread.jni_locks.empty()) drop_jni_lock(thread, thread.jni_locks.back());
}

Result<void> wait_in_monitor(Thread& thread, Handle object, int64_t timeout_millis) {
  if (timeout_millis < 0)
    return throw_message(thread, kIllegalArgumentException, "timeout value is negative");
  if (!holds_monitor(thread, *object)) return throw_not_owner(thread);
  if (!is_interrupted(thread) && unmount_to_wait(thread, object, timeout_millis)) return {};
  const Deadline deadline = timeout_millis == 0 ? Deadline::kNever : deadline_after_millis(timeout_millis);
  // A notification wins over an interrupt, or it would be lost.
  if (!is_interrupted(thread) && await_notification(thread, object, deadline)) return {};
  if (take_interrupt(thread)) return throw_new(thread, kInterruptedException);
  return {};
}

Result<void> notify_one(Thread& thread, Ref object) { return notify(thread, object, Notify::kOne); }

Result<void> notify_all(Thread& thread, Ref object) { return notify(thread, object, Notify::kAll); }

MonitorScope::MonitorScope(Thread& thread, Handle object) : thread_(thread), object_(object) {
  if (object) enter_monitor_from_jni(thread, object);
}

MonitorScope::~MonitorScope() {
  if (object_) drop_jni_lock(thread_, *object_);
}

}  // namespace bromo
