// A thread stops the world by arming every other thread's poll and waiting until each is safe. A thread that
// turns from safe to running polls afterwards. Both sides write and then read with sequential consistency, so
// at least one sees the other.

#include "runtime/safepoint.h"

#include <immintrin.h>
#include <sched.h>

#include <utility>

#include "runtime/exceptions.h"
#include "runtime/futex.h"
#include "runtime/root_scanning.h"
#include "runtime/thread_registry.h"
#include "runtime/threads.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo {
namespace {

std::atomic<uint32_t> stopping = 0;
uint64_t stop_count = 0;
bool every_poll_collects = false;
thread_local bool is_stopper = false;

uintptr_t resting_limit(const Thread& thread) {
  return thread.asynchronous_exception || every_poll_collects ? abi::kPollArmed : thread.overflow_limit;
}

// A running thread is usually microseconds from a poll, but it may be waiting for this very processor.
void wait_until_safe(const Thread& thread) {
  constexpr int kSpins = 200;
  constexpr int kYields = 200;
  for (int attempt = 0; thread.activity.load() != abi::Activity::kSafe; ++attempt) {
    if (attempt < kSpins) {
      _mm_pause();
    } else if (attempt < kSpins + kYields) {
      sched_yield();
    } else {
      usleep(50);
    }
  }
}

}  // namespace

void Thread::wait_out_safepoint() {
  while (stopping.load() != 0 && !is_stopper) {
    become_safe();
    futex_wait(stopping, 1);
    activity.exchange(abi::Activity::kRunning);
  }
}

void Thread::reset_stack_limit() {
  stack_limit.store(resting_limit(*this));
  wait_out_safepoint();  // That store may have erased a request.
}

void stop_the_world(FunctionRef<void(const gc::WorldStopped&)> operation) {
  if (is_stopper) return operation(RuntimeHost::world_stopped());

  const RegistryLock lock;
  const Thread* const self = Thread::current();
  const int64_t began = monotonic_nanos();
  is_stopper = true;
  stopping.store(1);
  for (Thread* thread : registered_threads()) {
    if (thread != self) thread->stack_limit.store(abi::kPollArmed);
  }
  for (const Thread* thread : registered_threads()) {
    if (thread != self) wait_until_safe(*thread);
  }
  const int64_t reached = monotonic_nanos();

  ++stop_count;
  operation(RuntimeHost::world_stopped());

  for (Thread* thread : registered_threads()) thread->stack_limit.store(resting_limit(*thread));
  is_stopper = false;
  stopping.store(0);
  futex_wake_all(stopping);
  BROMO_LOG(kInfo, LogTag::kSafepoint, "Reaching safepoint: {} ns, At safepoint: {} ns", reached - began,
            monotonic_nanos() - reached);
}

uint64_t safepoint_count() { return stop_count; }

Result<void> handle_poll(Thread& thread) {
  thread.poll();
  if (every_poll_collects) gc::collect(gc::Cause::kStress);
  if (thread.asynchronous_exception) {
    const Thrown thrown = throw_object(thread, std::exchange(thread.asynchronous_exception, Ref()));
    thread.reset_stack_limit();
    return thrown;
  }
  return {};
}

void collect_at_every_poll() {
  stop_the_world([](const gc::WorldStopped&) { every_poll_collects = true; });
}

void send_exception(const gc::WorldStopped& /*world*/, Thread& target, Ref exception) {
  target.asynchronous_exception = exception;
}

void for_each_thread(const gc::WorldStopped& /*world*/, FunctionRef<void(Thread&)> visit) {
  for (Thread* thread : registered_threads()) visit(*thread);
}

}  // namespace bromo
