#include "jdk/stack/thread_sample.h"

#include "runtime/fields.h"
#include "runtime/threads.h"

namespace bromo {

using library::fields;

std::optional<ThreadSample> sample_thread(const gc::WorldStopped& /*world*/, Thread& self, Ref java_thread,
                                          HiddenFrames hidden, size_t depth_limit) {
  Thread* target = java_thread ? thread_of(java_thread) : nullptr;
  if (target == nullptr) return std::nullopt;

  ThreadSample result;
  for_each_activation(*target, [&](const Activation& activation) {
    if (hidden == HiddenFrames::kOmit && is_hidden_in_traces(*activation.method)) return true;
    result.points.push_back(TracePoint::of(activation));
    return result.points.size() != depth_limit;
  });
  for (const Class* type : unloadable_classes(result.points)) mirror_of(self, *type);
  return result;
}

void sample_locks(Thread& self, Ref java_thread, ThreadSample& result) {
  Thread& target = *thread_of(java_thread);
  int32_t depth = 0;
  for_each_activation(target, [&](const Activation& activation) {
    if (is_hidden_in_traces(*activation.method)) return true;
    for (uint32_t i = activation.lock_count; i-- > 0;) {
      const Ref object = target.lock_stack[activation.first_lock + i].object;
      if (object != target.awaited_monitor) result.locks.push_back({Handle(self, object), depth});
    }
    ++depth;
    return true;
  });
  for (const Ref object : target.jni_locks) result.locks.push_back({Handle(self, object), -1});

  // A virtual thread that is bound to its own OS thread has a holder too.
  result.status = ThreadStatus{get(get(java_thread, fields.thread_holder), fields.thread_holder_status)};
  if (target.awaited_monitor) {
    result.blocked_on = Handle(self, target.awaited_monitor);
    result.blocker = result.status == ThreadStatus::kBlocked ? Blocker::kWaitingToLock : Blocker::kWaitingOn;
  } else {
    result.blocked_on = Handle(self, get(java_thread, fields.thread_park_blocker));
  }
}

}  // namespace bromo
