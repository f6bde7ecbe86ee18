// Threads and their groups.

#include "runtime/threads.h"

#include <unordered_map>

#include "jdk/jvmti/function_table.h"
#include "jdk/management/thread_time.h"
#include "jdk/natives/objects.h"
#include "loading/library_objects.h"
#include "model/library.h"
#include "runtime/fields.h"
#include "runtime/parking.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/thread_hooks.h"
#include "support/immortal.h"

namespace bromo::jvmti {
namespace {

using library::classes;
using library::fields;

template <typename T>
T group_field(Ref group, std::string_view name) {
  return get(group, library_field<T>(*classes.thread_group, name));
}

Ref group_of(Ref java_thread) {
  const Ref holder = get(java_thread, fields.thread_holder);
  return holder ? get(holder, fields.thread_holder_group) : Ref();
}

char* copy_string(Ref string) { return copy_text(string ? string_text(string) : ""); }

Status current_thread(Call call, jthread& thread) {
  thread = call.local(call.thread.java_thread);
  return {};
}

Status threads_where(Call call, FunctionRef<bool(Ref)> is_wanted, jint& count, jthread*& threads) {
  std::vector<jthread> found;
  stop_the_world([&](const gc::WorldStopped& world) {
    for (const Thread* thread : platform_threads(world)) {
      if (is_wanted(thread->carrier_thread)) found.push_back(call.local(thread->carrier_thread));
    }
  });
  return return_array(found, count, threads, [](jthread thread) { return thread; });
}

Status all_threads(Call call, jint& count, jthread*& threads) {
  return threads_where(
      call, [](Ref /*thread*/) { return true; }, count, threads);
}

Status thread_state(Call /*call*/, JavaThread target, jint& state) {
  state = state_of_thread(*target);
  return {};
}

Status thread_info(Call call, JavaThread target, jvmtiThreadInfo& info) {
  const Ref holder = get(*target, fields.thread_holder);
  const bool has_ended = (state_of_thread(*target) & JVMTI_THREAD_STATE_TERMINATED) != 0;
  info = {copy_string(get(*target, fields.thread_name)),
          holder ? get(holder, fields.thread_holder_priority) : JVMTI_THREAD_NORM_PRIORITY,
          !holder || get(holder, fields.thread_holder_daemon),
          has_ended ? nullptr : call.local(group_of(*target)),
          call.local(get(*target, fields.thread_context_loader))};
  return {};
}

Status expect_alive(Call call, JavaThread target) {
  const bool is_alive = *target == call.thread.java_thread || thread_of(*target) != nullptr;
  return is_alive ? Status() : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

Status get_storage(Call call, JavaThread target, void*& data) {
  TRY(expect_alive(call, target));
  data = const_cast<void*>(call.environment.state_of(*target).storage);
  return {};
}

Status set_storage(Call call, JavaThread target, const void* data) {
  TRY(expect_alive(call, target));
  call.environment.update(*target, [&](Environment::PerThread& state) { state.storage = data; });
  return {};
}

Status interrupt(Call call, JavaThread target) {
  TRY(require(call.environment.held().can_signal_thread));
  TRY(expect_alive(call, target));
  set(*target, fields.thread_interrupted, true);
  if (Thread* const thread = thread_of(*target)) wake(*thread);
  return {};
}

// The interrupt ends any wait, so that the thread reaches the poll at which it throws.
Status stop(Call call, JavaThread target, Handle exception) {
  if (!is_instance_of(*exception, *classes.throwable)) return JVMTI_ERROR_INVALID_OBJECT;
  TRY(interrupt(call, target));
  stop_the_world([&](const gc::WorldStopped& world) {
    if (Thread* const thread = thread_of(*target)) send_exception(world, *thread, *exception);
  });
  return {};
}

// What the agent threads that are starting will run, by Thread.threadId().
struct AgentThreads {
  struct Start {
    Environment* environment;
    jvmtiStartFunction function;
    const void* argument;
  };
  std::mutex mutex;
  std::unordered_map<int64_t, Start> starts;

  Start take(Ref java_thread) {
    const std::lock_guard lock(mutex);
    return starts.extract(get(java_thread, fields.thread_id)).mapped();
  }
};

void run_agent_function(Thread& thread) {
  const AgentThreads::Start start = immortal<AgentThreads>().take(thread.java_thread);
  const SafeScope safe(thread);
  start.function(start.environment, env_of(thread), const_cast<void*>(start.argument));
}

Status run_agent_thread(Call call, JavaThread target, jvmtiStartFunction function, const void* argument,
                        jint priority) {
  if (function == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY)
    return JVMTI_ERROR_INVALID_PRIORITY;
  if (state_of_thread(*target) != 0) return JVMTI_ERROR_INVALID_THREAD;
  set(get(*target, fields.thread_holder), fields.thread_holder_daemon, true);
  set(get(*target, fields.thread_holder), fields.thread_holder_priority, priority);
  auto& starting = immortal<AgentThreads>();
  {
    const std::lock_guard lock(starting.mutex);
    starting.starts[get(*target, fields.thread_id)] = {&call.environment, function, argument};
  }
  const JavaScope scope(call.thread);
  if (start_thread_with(call.thread, target, run_agent_function).ok()) return {};
  starting.take(*target);
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

Status cpu_time(Call call, JavaThread target, jlong& nanos) {
  TRY(require(call.environment.held().can_get_thread_cpu_time));
  return inspect_thread(call, target, [&](Thread& thread) { nanos = management::cpu_nanos(thread, true); });
}

Status current_cpu_time(Call call, jlong& nanos) {
  TRY(require(call.environment.held().can_get_current_thread_cpu_time));
  nanos = management::cpu_nanos(call.thread, true);
  return {};
}

Status cpu_timer(Environment& /*environment*/, jvmtiTimerInfo& info) {
  info = {.max_value = -1, .kind = JVMTI_TIMER_TOTAL_CPU};
  return {};
}

Status top_groups(Call call, jint& count, jthreadGroup*& groups) {
  Ref top = group_of(call.thread.carrier_thread);
  while (const Ref parent = group_field<Ref>(top, "parent")) top = parent;
  return return_array(std::span(&top, 1), count, groups, [&](Ref group) { return call.local(group); });
}

Status group_info(Call call, Handle group, jvmtiThreadGroupInfo& info) {
  if (!is_instance_of(*group, *classes.thread_group)) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  info = {call.local(group_field<Ref>(*group, "parent")), copy_string(group_field<Ref>(*group, "name")),
          group_field<int32_t>(*group, "maxPriority"), group_field<bool>(*group, "daemon")};
  return {};
}

Status group_children(Call call, Handle group, jint& thread_count, jthread*& threads, jint& group_count,
                      jthreadGroup*& groups) {
  if (!is_instance_of(*group, *classes.thread_group)) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  std::vector<Ref> subgroups;
  {
    const JavaScope scope(call.thread);
    Result<JavaValue> listed = call_virtual(call.thread, *classes.thread_group, "subgroupsAsArray",
                                            "()[Ljava/lang/ThreadGroup;", {group});
    if (!listed.ok()) return JVMTI_ERROR_OUT_OF_MEMORY;
    const Ref array = *listed.value().as_object();
    for (int32_t i = 0; i < array_length(array); ++i) subgroups.push_back(gc::load_element(array, i));
  }
  TRY(return_array(subgroups, group_count, groups, [&](Ref subgroup) { return call.local(subgroup); }));
  return threads_where(
      call, [&](Ref thread) { return group_of(thread) == *group; }, thread_count, threads);
}

}  // namespace

jint state_of_thread(Ref java_thread) {
  const Ref holder = get(java_thread, fields.thread_holder);
  const jint state =
      holder ? get(holder, fields.thread_holder_status) : static_cast<jint>(ThreadStatus::kRunnable);
  const bool is_interrupted =
      (state & JVMTI_THREAD_STATE_ALIVE) != 0 && get(java_thread, fields.thread_interrupted);
  return state | (is_interrupted ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

Status inspect_thread(Call call, JavaThread target, FunctionRef<void(Thread&)> inspect) {
  if (*target == call.thread.java_thread) {
    inspect(call.thread);
    return {};
  }
  Status status = JVMTI_ERROR_THREAD_NOT_ALIVE;
  stop_the_world([&](const gc::WorldStopped& /*world*/) {
    if (Thread* const thread = thread_of(*target)) {
      inspect(*thread);
      status = {};
    }
  });
  return status;
}

void add_thread_functions(FunctionTable& table) {
  using enum When;
  bind<current_thread>(table.GetCurrentThread);
  bind<all_threads, kLive>(table.GetAllThreads);
  bind<thread_state, kLive>(table.GetThreadState);
  bind<thread_info, kLive>(table.GetThreadInfo);
  bind<get_storage>(table.GetThreadLocalStorage);
  bind<set_storage>(table.SetThreadLocalStorage);
  bind<interrupt, kLive>(table.InterruptThread);
  bind<stop, kLive>(table.StopThread);
  bind<run_agent_thread, kLive>(table.RunAgentThread);
  bind<cpu_time, kLive>(table.GetThreadCpuTime);
  bind<current_cpu_time>(table.GetCurrentThreadCpuTime);
  bind<cpu_timer, kLive>(table.GetThreadCpuTimerInfo);
  bind<cpu_timer>(table.GetCurrentThreadCpuTimerInfo);
  bind<top_groups, kLive>(table.GetTopThreadGroups);
  bind<group_info, kLive>(table.GetThreadGroupInfo);
  bind<group_children, kLive>(table.GetThreadGroupChildren);
}

}  // namespace bromo::jvmti
