#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <vector>

#include "abi/thread_state.h"
#include "model/ref.h"

namespace bromo {

// The JVMTI state bits that Thread.FieldHolder.threadStatus holds.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlocked = 0x401,
};

// An operating-system thread that may touch the heap. Threads are reused but never freed, so waking one
// through a stale pointer is harmless. runtime/threads.h makes and ends them.
//
// A running thread must reach safepoints promptly. So it may hold a std::mutex only where it reaches none,
// and it waits for anything else inside a SafeScope.
class Thread : public abi::ThreadState {
 public:
  // Null on a thread that is not attached.
  static Thread* current() { return current_; }
  static void set_current(Thread* thread) { current_ = thread; }
  static Thread& from_jni_env(void* env) {
    return *reinterpret_cast<Thread*>(static_cast<std::byte*>(env) -
                                      offsetof(abi::ThreadState, jni_functions));
  }
  void* jni_env() { return &jni_functions; }

  void become_safe() { activity.store(abi::Activity::kSafe, std::memory_order_release); }
  void become_running() {
    activity.exchange(abi::Activity::kRunning);
    poll();
  }
  // A safepoint.
  void poll() {
    if (stack_limit.load() == abi::kPollArmed) wait_out_safepoint();
  }

  // Sets stack_limit from overflow_limit, unless an exception has been sent. A safepoint.
  void reset_stack_limit();

  Ref* handle_bottom = nullptr;
  Ref* handle_limit = nullptr;
  std::byte* stack_low = nullptr;
  std::byte* stack_high = nullptr;

  std::atomic<uint32_t> wakeups = 0;  // The futex word of every wait; see runtime/parking.h.
  std::atomic<bool> is_asleep = false;
  std::atomic<bool> park_permit = false;
  uint32_t hash_state = 0;
  bool is_daemon = true;
  bool is_throwing_overflow = false;
  bool is_throwing_out_of_memory = false;

  Ref awaited_monitor;           // While blocked on it or waiting in it.
  Ref asynchronous_exception;    // Thrown at the next poll in Java code.
  std::vector<Ref> jni_locks;    // One for each MonitorEnter in force.
  std::vector<Ref*> jni_frames;  // handle_top at each PushLocalFrame in force.

  // A deleted local reference, which the same native call may use again.
  struct JniHole {
    Ref* slot;
    const std::byte* native_frame;
  };
  std::vector<JniHole> jni_holes;

  // For the management beans.
  pid_t os_id = 0;
  clockid_t cpu_clock = 0;
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;

 private:
  void wait_out_safepoint();

  static inline thread_local Thread* current_ = nullptr;
};

// Lets safepoints go ahead while this thread blocks or runs foreign code. No Ref survives it.
class SafeScope {
 public:
  explicit SafeScope(Thread& thread) : thread_(thread) { thread.become_safe(); }
  ~SafeScope() { thread_.become_running(); }
  SafeScope(const SafeScope&) = delete;

 private:
  Thread& thread_;
};

// The opposite: lets native code touch the heap.
class RunningScope {
 public:
  explicit RunningScope(Thread& thread) : thread_(thread) { thread.become_running(); }
  ~RunningScope() { thread_.become_safe(); }
  RunningScope(const RunningScope&) = delete;

 private:
  Thread& thread_;
};

}  // namespace bromo
