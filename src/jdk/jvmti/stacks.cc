// Threads' frames, and the monitors that they hold.

#include <vector>

#include "jdk/jvmti/function_table.h"
#include "jdk/natives/objects.h"
#include "runtime/safepoint.h"
#include "runtime/stack_walk.h"
#include "runtime/threads.h"

namespace bromo::jvmti {
namespace {

using Frames = std::vector<jvmtiFrameInfo>;

Frames frames_of(Thread& thread, size_t limit) {
  Frames frames;
  for_each_activation(thread, [&](const Activation& activation) {
    if (frames.size() == limit) return false;
    const jlocation location = activation.method->flags.is_native() ? -1 : jlocation{activation.bci};
    frames.push_back({reinterpret_cast<jmethodID>(activation.method), location});
    return true;
  });
  return frames;
}

Result<Frames, jvmtiError> sample(Call call, JavaThread target, size_t limit = SIZE_MAX) {
  Frames frames;
  TRY(inspect_thread(call, target, [&](Thread& thread) { frames = frames_of(thread, limit); }));
  return frames;
}

Status frame_count(Call call, JavaThread target, jint& count) {
  const Frames frames = TRY(sample(call, target));
  count = static_cast<jint>(frames.size());
  return {};
}

Status frame_location(Call call, JavaThread target, jint depth, jmethodID& method, jlocation& location) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Frames frames = TRY(sample(call, target, size_t{1} + depth));
  if (std::ssize(frames) <= depth) return JVMTI_ERROR_NO_MORE_FRAMES;
  method = frames.back().method;
  location = frames.back().location;
  return {};
}

// A negative `start` counts from the oldest frame.
Status stack_trace(Call call, JavaThread target, jint start, jint limit, jvmtiFrameInfo& buffer,
                   jint& count) {
  if (limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Frames frames = TRY(sample(call, target, start < 0 ? SIZE_MAX : size_t{1} + start + limit));
  const int64_t first = start < 0 ? std::ssize(frames) + start : start;
  if (start != 0 && (first < 0 || first >= std::ssize(frames))) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  count = static_cast<jint>(std::min<int64_t>(limit, std::ssize(frames) - first));
  std::copy_n(frames.begin() + first, count, &buffer);
  return {};
}

// The world is stopped. One block holds the records and then their frames, so the agent frees it at once.
jvmtiStackInfo* describe_stacks(std::span<const jthread> threads, jint limit) {
  std::vector<Frames> stacks;
  size_t bytes = threads.size() * sizeof(jvmtiStackInfo);
  for (const jthread object : threads) {
    Thread* const thread = thread_of(*to_handle(object));
    stacks.push_back(thread != nullptr ? frames_of(*thread, limit) : Frames());
    bytes += stacks.back().size() * sizeof(jvmtiFrameInfo);
  }
  auto* const records = reinterpret_cast<jvmtiStackInfo*>(allocate_array<std::byte>(bytes));
  auto* next = reinterpret_cast<jvmtiFrameInfo*>(records + threads.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    records[i] = {threads[i], state_of_thread(*to_handle(threads[i])), next,
                  static_cast<jint>(stacks[i].size())};
    next = std::copy(stacks[i].begin(), stacks[i].end(), next);
  }
  return records;
}

Status all_stack_traces(Call call, jint limit, jvmtiStackInfo*& records, jint& count) {
  if (limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  stop_the_world([&](const gc::WorldStopped& world) {
    std::vector<jthread> threads;
    for (const Thread* thread : platform_threads(world))
      threads.push_back(call.local(thread->carrier_thread));
    records = describe_stacks(threads, limit);
    count = static_cast<jint>(threads.size());
  });
  return {};
}

Status listed_stack_traces(Call /*call*/, jint count, const jthread& first, jint limit,
                           jvmtiStackInfo*& records) {
  if (count < 0 || limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span threads(&first, count);
  for (const jthread thread : threads) {
    if (thread == nullptr) return JVMTI_ERROR_INVALID_THREAD;
    if (const jvmtiError error = Parameter<JavaThread>::check(thread)) return error;
    if (is_virtual_thread(*to_handle(thread))) return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  }
  stop_the_world([&](const gc::WorldStopped& /*world*/) { records = describe_stacks(threads, limit); });
  return {};
}

// Each monitor once, with the newest frame that entered it, or -1 if only JNI did.
Result<std::vector<jvmtiMonitorStackDepthInfo>, jvmtiError> held_monitors(Call call, JavaThread target) {
  std::vector<jvmtiMonitorStackDepthInfo> held;
  TRY(inspect_thread(call, target, [&](Thread& thread) {
    const auto add = [&](Ref object, jint depth) {
      const auto is_same = [&](const auto& known) { return *to_handle(known.monitor) == object; };
      if (object != thread.awaited_monitor && std::none_of(held.begin(), held.end(), is_same))
        held.push_back({call.local(object), depth});
    };
    jint depth = 0;
    for_each_activation(thread, [&](const Activation& activation) {
      for (uint32_t i = activation.lock_count; i-- > 0;)
        add(thread.lock_stack[activation.first_lock + i].object, depth);
      ++depth;
      return true;
    });
    for (const Ref object : thread.jni_locks) add(object, -1);
  }));
  return held;
}

Status owned_monitors(Call call, JavaThread target, jint& count, jobject*& monitors) {
  TRY(require(call.environment.held().can_get_owned_monitor_info));
  const auto held = TRY(held_monitors(call, target));
  return return_array(held, count, monitors, [](const auto& one) { return one.monitor; });
}

Status owned_monitor_depths(Call call, JavaThread target, jint& count,
                            jvmtiMonitorStackDepthInfo*& monitors) {
  TRY(require(call.environment.held().can_get_owned_monitor_stack_depth_info));
  const auto held = TRY(held_monitors(call, target));
  return return_array(held, count, monitors, [](const auto& one) { return one; });
}

Status contended_monitor(Call call, JavaThread target, jobject& monitor) {
  TRY(require(call.environment.held().can_get_current_contended_monitor));
  return inspect_thread(call, target, [&](const Thread& thread) {
    monitor = status_of(thread) == ThreadStatus::kBlocked ? call.local(thread.awaited_monitor) : nullptr;
  });
}

}  // namespace

void add_stack_functions(FunctionTable& table) {
  using enum When;
  bind<frame_count, kLive>(table.GetFrameCount);
  bind<frame_location, kLive>(table.GetFrameLocation);
  bind<stack_trace, kLive>(table.GetStackTrace);
  bind<all_stack_traces, kLive>(table.GetAllStackTraces);
  bind<listed_stack_traces, kLive>(table.GetThreadListStackTraces);
  bind<owned_monitors, kLive>(table.GetOwnedMonitorInfo);
  bind<owned_monitor_depths, kLive>(table.GetOwnedMonitorStackDepthInfo);
  bind<contended_monitor, kLive>(table.GetCurrentContendedMonitor);
}

}  // namespace bromo::jvmti
