#include "jdk/stack/thread_sample.h"

#include "runtime/continuations.h"
#include "runtime/fields.h"
#include "runtime/threads.h"
#include "runtime/virtual_threads.h"

namespace bromo {
namespace {

using library::fields;

// The frames that are a java.lang.Thread's own: a carrier's end where its virtual thread's begin.
class OwnStack {
 public:
  explicit OwnStack(Ref java_thread) {
    if (is_instance_of(java_thread, *library::classes.virtual_thread)) {
      find_virtual(java_thread);
    } else if (Thread* const thread = java_thread ? thread_of(java_thread) : nullptr) {
      find_platform(*thread);
    }
  }

  ThreadStatus status = ThreadStatus::kTerminated;
  StackRange range{};
  Ref awaited_monitor;
  std::span<const Ref> jni_locks;

 private:
  static std::optional<Frame> virtual_entry(Thread& thread) {
    if (thread.java_thread == thread.carrier_thread) return std::nullopt;
    return find_entry(thread, [](const Frame& entry) { return entry.enters_virtual_thread(); });
  }

  void take_top_of(const Thread& thread) {
    range = StackRange::of(thread);
    awaited_monitor = thread.awaited_monitor;
    jni_locks = thread.jni_locks;
  }

  void find_platform(Thread& thread) {
    status = status_of(thread);
    const std::optional<Frame> entry = virtual_entry(thread);
    if (!entry) return take_top_of(thread);
    range = {entry->caller_sp(), nullptr, {thread.lock_stack, entry->interpreted().lock_base}};
  }

  void find_virtual(Ref virtual_thread) {
    status = virtual_status(virtual_thread);
    frozen_.emplace(get(virtual_thread, fields.virtual_thread_continuation));
    range = frozen_->range();
    awaited_monitor = frozen_->awaited_monitor();
    const Ref carrier = get(virtual_thread, fields.virtual_thread_carrier);
    if (range.top != nullptr || !carrier) return;
    if (const std::optional<Frame> entry = virtual_entry(*thread_of(carrier))) {
      take_top_of(*thread_of(carrier));
      range.end = entry->sp;
    }
  }

  std::optional<FrozenStack> frozen_;
};

}  // namespace

std::optional<ThreadSample> sample_thread(const gc::WorldStopped& /*world*/, Thread& self, Ref java_thread,
                                          HiddenFrames hidden, size_t depth_limit) {
  const OwnStack stack(java_thread);
  if (stack.status == ThreadStatus::kTerminated) return std::nullopt;

  ThreadSample result;
  for_each_activation(stack.range, [&](const Activation& activation) {
    if (hidden == HiddenFrames::kOmit && is_hidden_in_traces(*activation.method)) return true;
    result.points.push_back(TracePoint::of(activation));
    return result.points.size() != depth_limit;
  });
  for (const Class* type : unloadable_classes(result.points)) mirror_of(self, *type);
  return result;
}

void sample_locks(Thread& self, Ref java_thread, ThreadSample& result) {
  const OwnStack stack(java_thread);
  int32_t depth = 0;
  for_each_activation(stack.range, [&](const Activation& activation) {
    if (is_hidden_in_traces(*activation.method)) return true;
    for (uint32_t i = activation.lock_count; i-- > 0;) {
      const Ref object = stack.range.locks[activation.first_lock + i].object;
      if (object != stack.awaited_monitor) result.locks.push_back({Handle(self, object), depth});
    }
    ++depth;
    return true;
  });
  for (const Ref object : stack.jni_locks) result.locks.push_back({Handle(self, object), -1});

  result.status = stack.status;
  if (stack.awaited_monitor) {
    result.blocked_on = Handle(self, stack.awaited_monitor);
    result.blocker = result.status == ThreadStatus::kBlocked ? Blocker::kWaitingToLock : Blocker::kWaitingOn;
  } else {
    result.blocked_on = Handle(self, get(java_thread, fields.thread_park_blocker));
  }
}

}  // namespace bromo
