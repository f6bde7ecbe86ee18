#include "jdk/management/thread_dump.h"

#include <string_view>
#include <vector>

#include "jdk/management/lock_graph.h"
#include "jdk/natives/objects.h"
#include "jdk/stack/frame_text.h"
#include "jdk/stack/thread_sample.h"
#include "runtime/fields.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "support/format.h"
#include "support/vm_options.h"

namespace bromo::management {
namespace {

using library::fields;

struct StatusText {
  std::string_view activity;
  std::string_view state;
};

StatusText text_of(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kSleeping:
      return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::kWaiting:
      return {"in Object.wait()", "WAITING (on object monitor)"};
    case ThreadStatus::kTimedWaiting:
      return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case ThreadStatus::kParked:
      return {"waiting on condition", "WAITING (parking)"};
    case ThreadStatus::kTimedParked:
      return {"waiting on condition", "TIMED_WAITING (parking)"};
    case ThreadStatus::kBlocked:
      return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
    default:
      return {"runnable", "RUNNABLE"};
  }
}

std::string_view text_of(Blocker blocker) {
  switch (blocker) {
    case Blocker::kParkedFor:
      return "parking to wait for ";
    case Blocker::kWaitingToLock:
      return "waiting to lock";
    default:
      return "waiting on";
  }
}

std::string name_of(const Thread& thread) {
  return string_text(get(thread.carrier_thread, fields.thread_name));
}

std::string describe_lock(Ref object) {
  const Class& type = class_of(object);
  const std::string subject =
      type.kind == ObjectKind::kMirror ? " for " + mirrored_class(object).external_name() : "";
  return fmt::format("<{:#018x}> (a {}{})", reinterpret_cast<uintptr_t>(object.address()),
                     type.external_name(), subject);
}

std::string describe_stack(const ThreadSample& sample) {
  std::string text;
  auto lock = sample.locks.begin();
  for (size_t depth = 0; depth < sample.points.size(); ++depth) {
    text += fmt::format("\tat {}\n", describe_frame(sample.points[depth]));
    if (depth == 0 && sample.blocked_on && sample.status != ThreadStatus::kRunnable) {
      text += fmt::format("\t- {} {}\n", text_of(sample.blocker), describe_lock(*sample.blocked_on));
    }
    for (; lock != sample.locks.end() && lock->depth == static_cast<int32_t>(depth); ++lock) {
      text += fmt::format("\t- locked {}\n", describe_lock(*lock->object));
    }
  }
  return text;
}

ThreadSample sample_of(const gc::WorldStopped& world, Thread& self, const Thread& thread) {
  ThreadSample sample = *sample_thread(world, self, thread.carrier_thread, HiddenFrames::kOmit,
                                       static_cast<size_t>(vm_options().max_java_stack_trace_depth));
  sample_locks(self, thread.carrier_thread, sample);
  return sample;
}

std::string describe_thread(const Thread& thread, const ThreadSample& sample) {
  const Ref java_thread = thread.carrier_thread;
  const StatusText status = text_of(sample.status);
  return fmt::format("\"{}\" #{} [{}] {}prio={} tid={:#018x} nid={} {}\n   java.lang.Thread.State: {}\n{}\n",
                     name_of(thread), get(java_thread, fields.thread_id), thread.os_id,
                     thread.is_daemon ? "daemon " : "",
                     get(get(java_thread, fields.thread_holder), fields.thread_holder_priority),
                     reinterpret_cast<uintptr_t>(&thread), thread.os_id, status.activity, status.state,
                     describe_stack(sample));
}

std::string describe_deadlock(const gc::WorldStopped& world, Thread& self, const std::vector<Thread*>& ring) {
  std::string waits;
  std::string stacks;
  for (size_t i = 0; i < ring.size(); ++i) {
    const ThreadSample sample = sample_of(world, self, *ring[i]);
    waits += fmt::format("\"{}\":\n  {} {},\n  which is held by \"{}\"\n\n", name_of(*ring[i]),
                         sample.blocker == Blocker::kParkedFor ? "waiting for ownable synchronizer"
                                                               : "waiting to lock monitor",
                         describe_lock(*sample.blocked_on), name_of(*ring[(i + 1) % ring.size()]));
    stacks += fmt::format("\"{}\":\n{}", name_of(*ring[i]), describe_stack(sample));
  }
  return fmt::format(
      "Found one Java-level deadlock:\n{:=<29}\n{}Java stack information for the threads listed "
      "above:\n{:=<51}\n{}\n",
      "", waits, "", stacks);
}

}  // namespace

std::string dump_threads(Thread& thread) {
  std::string text = "Full thread dump Bromo (" BROMO_VERSION "):\n\n";
  stop_the_world([&](const gc::WorldStopped& world) {
    const HandleScope scope(thread);
    for (const Thread* other : platform_threads(world))
      text += describe_thread(*other, sample_of(world, thread, *other));
    const auto rings = LockGraph(world).deadlocks(false);
    for (const std::vector<Thread*>& ring : rings) text += describe_deadlock(world, thread, ring);
    if (!rings.empty())
      text += fmt::format("Found {} deadlock{}.\n\n", rings.size(), rings.size() == 1 ? "" : "s");
  });
  return text;
}

}  // namespace bromo::management
