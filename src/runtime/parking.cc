#include "runtime/parking.h"

#include <algorithm>

#include "heap/heap.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/futex.h"
#include "runtime/threads.h"
#include "support/os.h"

namespace bromo {
namespace {

std::atomic<uint32_t> reference_announcements = 0;

std::atomic<bool>& interrupt_flag(const Thread& thread) {
  return raw_field<std::atomic<bool>>(thread.carrier_thread, library::fields.thread_interrupted.offset);
}

}  // namespace

Deadline deadline_after_nanos(int64_t nanos) {
  // However far off, it is still a timed wait.
  const int64_t now = monotonic_nanos();
  return Deadline{now + std::min(nanos, static_cast<int64_t>(Deadline::kNever) - 1 - now)};
}

Deadline deadline_after_millis(int64_t millis) {
  return deadline_after_nanos(std::clamp<int64_t>(millis, 0, INT64_MAX / kNanosPerMilli) * kNanosPerMilli);
}

bool block_until(Thread& thread, Deadline deadline, FunctionRef<bool()> ready) {
  const bool timed = deadline != Deadline::kNever;
  const auto nanos = static_cast<int64_t>(deadline);
  const timespec until{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  for (;;) {
    // Read first: a wake() after `ready` has failed then ends the sleep at once.
    const uint32_t wakeups = thread.wakeups.load();
    if (ready()) return true;
    if (timed && monotonic_nanos() >= nanos) return false;
    const SafeScope safe(thread);
    thread.is_asleep.store(true);
    futex_wait(thread.wakeups, wakeups, timed ? &until : nullptr);
    thread.is_asleep.store(false, std::memory_order_relaxed);
  }
}

void wake(Thread& thread) {
  thread.wakeups.fetch_add(1);
  if (thread.is_asleep.load()) futex_wake_all(thread.wakeups);
}

void park(Thread& thread, Deadline deadline) {
  const auto may_go = [&] { return thread.park_permit.exchange(false) || is_interrupted(thread); };
  if (may_go()) return;
  const StatusScope status(thread,
                           deadline == Deadline::kNever ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
  block_until(thread, deadline, may_go);
}

void unpark(Thread& thread) {
  if (!thread.park_permit.exchange(true)) wake(thread);
}

Result<void> sleep(Thread& thread, int64_t nanos) {
  const StatusScope status(thread, ThreadStatus::kSleeping);
  if (!block_until(thread, deadline_after_nanos(nanos), [&] { return take_interrupt(thread); })) return {};
  set_status(thread, ThreadStatus::kRunnable);
  return throw_message(thread, kInterruptedException, "sleep interrupted");
}

bool is_interrupted(const Thread& thread) { return thread.carrier_thread && interrupt_flag(thread).load(); }

bool take_interrupt(Thread& thread) {
  return is_interrupted(thread) && interrupt_flag(thread).exchange(false);
}

StatusScope::StatusScope(Thread& thread, ThreadStatus status)
    : thread_(thread), previous_(status_of(thread)) {
  ++(status == ThreadStatus::kBlocked ? thread.blocked_count : thread.waited_count);
  set_status(thread, status);
}

StatusScope::~StatusScope() { set_status(thread_, previous_); }

void wait_for_pending_references(Thread& thread) {
  for (;;) {
    const uint32_t announcements = reference_announcements.load();
    if (gc::has_pending_references()) return;
    const SafeScope safe(thread);
    futex_wait(reference_announcements, announcements);
  }
}

void announce_pending_references() {
  reference_announcements.fetch_add(1);
  futex_wake_all(reference_announcements);
}

}  // namespace bromo
