// Raw monitors serve any thread in any phase. Their callers are in native code, so they block freely.

#include <chrono>
#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

#include "jdk/jvmti/function_table.h"
#include "runtime/parking.h"

namespace bromo::jvmti {
namespace {

class RawMonitor {
 public:
  void enter() {
    std::unique_lock lock(mutex_);
    acquire(lock);
    ++depth_;
  }

  Status exit() {
    const std::lock_guard lock(mutex_);
    if (!is_mine()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    if (--depth_ == 0) release();
    return {};
  }

  Status wait(int64_t millis) {
    std::unique_lock lock(mutex_);
    if (!is_mine()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    Waiter waiter{Thread::current()};
    waiters_.push_back(&waiter);
    const int depth = std::exchange(depth_, 0);
    release();
    const bool was_interrupted = waiter.thread != nullptr ? wait_attached(lock, waiter, millis)
                                                          : wait_unattached(lock, waiter, millis);
    waiters_.remove(&waiter);
    acquire(lock);
    depth_ = depth;
    return was_interrupted ? JVMTI_ERROR_INTERRUPT : Status();
  }

  Status notify(size_t count) {
    const std::lock_guard lock(mutex_);
    if (!is_mine()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    for (; count > 0 && !waiters_.empty(); --count, waiters_.pop_front()) {
      waiters_.front()->is_notified = true;
      if (Thread* const thread = waiters_.front()->thread) wake(*thread);
    }
    changed_.notify_all();
    return {};
  }

  bool is_held_by_another() {
    const std::lock_guard lock(mutex_);
    return !is_free() && !is_mine();
  }

 private:
  struct Waiter {
    Thread* thread;
    std::atomic<bool> is_notified = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  bool is_free() const { return owner_ == std::thread::id(); }
  bool is_mine() const { return owner_ == std::this_thread::get_id(); }

  void acquire(Lock& lock) {
    changed_.wait(lock, [&] { return is_free() || is_mine(); });
    owner_ = std::this_thread::get_id();
  }

  void release() {
    owner_ = {};
    changed_.notify_all();
  }

  // Both return whether the thread was interrupted. A time of 0 or less is no limit.
  static bool wait_attached(Lock& lock, const Waiter& waiter, int64_t millis) {
    lock.unlock();
    bool was_interrupted = false;
    {
      const NativeCaller caller(env_of(*waiter.thread));
      block_until(caller.thread, millis > 0 ? deadline_after_millis(millis) : Deadline::kNever, [&] {
        if (waiter.is_notified) return true;
        return was_interrupted = caller.thread.java_thread && take_interrupt(caller.thread);
      });
    }
    lock.lock();
    return was_interrupted;
  }

  bool wait_unattached(Lock& lock, const Waiter& waiter, int64_t millis) {
    constexpr int64_t kCentury = int64_t{100} * 365 * 24 * 3600 * 1000;
    changed_.wait_for(lock, std::chrono::milliseconds(millis > 0 ? std::min(millis, kCentury) : kCentury),
                      [&] { return waiter.is_notified.load(); });
    return false;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread::id owner_;
  int depth_ = 0;
  std::list<Waiter*> waiters_;
};

}  // namespace

template <>
struct Parameter<RawMonitor&> {
  static jvmtiError check(jrawMonitorID id) {
    return id != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_MONITOR;
  }
  static RawMonitor& from(jrawMonitorID id) { return *reinterpret_cast<RawMonitor*>(id); }
};

namespace {

Status create(Environment& /*environment*/, std::string_view /*name*/, jrawMonitorID& id) {
  id = reinterpret_cast<jrawMonitorID>(new RawMonitor());
  return {};
}

Status destroy(Environment& /*environment*/, RawMonitor& monitor) {
  if (monitor.is_held_by_another()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  delete &monitor;
  return {};
}

Status enter_raw(Environment& /*environment*/, RawMonitor& monitor) {
  monitor.enter();
  return {};
}

Status exit_raw(Environment& /*environment*/, RawMonitor& monitor) { return monitor.exit(); }

Status wait_raw(Environment& /*environment*/, RawMonitor& monitor, jlong millis) {
  return monitor.wait(millis);
}

template <size_t count>
Status notify_raw(Environment& /*environment*/, RawMonitor& monitor) {
  return monitor.notify(count);
}

}  // namespace

void add_raw_monitor_functions(FunctionTable& table) {
  using enum When;
  bind<create, kLoadingOrLive>(table.CreateRawMonitor);
  bind<destroy, kLoadingOrLive>(table.DestroyRawMonitor);
  bind<enter_raw, kAlways>(table.RawMonitorEnter);
  bind<exit_raw, kAlways>(table.RawMonitorExit);
  bind<wait_raw, kAlways>(table.RawMonitorWait);
  bind<notify_raw<1>, kAlways>(table.RawMonitorNotify);
  bind<notify_raw<SIZE_MAX>, kAlways>(table.RawMonitorNotifyAll);
}

}  // namespace bromo::jvmti
