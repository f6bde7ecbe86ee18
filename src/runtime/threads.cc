#include "runtime/threads.h"

#include <pthread.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "model/image_state.h"
#include "model/root_table.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/futex.h"
#include "runtime/java_calls.h"
#include "runtime/monitors.h"
#include "runtime/services.h"
#include "runtime/stack_limits.h"
#include "runtime/strings.h"
#include "runtime/thread_hooks.h"
#include "runtime/thread_registry.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using library::classes;
using library::fields;

constexpr size_t kLeastStackSize = 64 * kKiB;
constexpr size_t kLongestNativeName = 15;
constexpr std::string_view kGroupAndName = "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";

std::atomic<uint32_t> non_daemon_count = 0;
constinit std::mutex counts_mutex;
ThreadCounts counts;
BROMO_IMAGE_STATE Ref* system_group = nullptr;
BROMO_IMAGE_STATE Ref* main_group = nullptr;

struct Launch {
  Thread* thread;
  void (*run)(Thread&);
  std::string name;
};

void bind(Thread& thread, Ref java_thread) {
  thread.java_thread = thread.carrier_thread = java_thread;
  set(java_thread, fields.thread_eetop, reinterpret_cast<int64_t>(&thread));
}

void count_as_started(Thread& thread, bool daemon) {
  set_status(thread, ThreadStatus::kRunnable);
  thread.is_daemon = daemon;
  if (!daemon) ++non_daemon_count;
  const std::lock_guard lock(counts_mutex);
  ++counts.started;
  counts.daemons += daemon ? 1 : 0;
  counts.peak = std::max(counts.peak, ++counts.live);
}

void count_as_ended(const Thread& thread) {
  const std::lock_guard lock(counts_mutex);
  --counts.live;
  counts.daemons -= thread.is_daemon ? 1 : 0;
}

void retire(Thread& thread) {
  const bool daemon = thread.is_daemon;
  {
    const RegistryLock lock;
    unregister_thread(lock, thread);
  }
  if (!daemon) {
    --non_daemon_count;
    futex_wake_all(non_daemon_count);
  }
}

void enter(Thread& thread) {
  Thread::set_current(&thread);
  thread.os_id = gettid();
  pthread_getcpuclockid(pthread_self(), &thread.cpu_clock);
  thread.become_running();
  set_up_stack(thread);
}

void* thread_main(void* argument) {
  const std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  pthread_setname_np(pthread_self(), launch->name.substr(0, kLongestNativeName).c_str());
  enter(*launch->thread);
  if (const auto started = thread_started_hook.load()) started(*launch->thread);
  launch->run(*launch->thread);
  detach_current_thread();
  return nullptr;
}

int spawn(std::unique_ptr<Launch> launch, size_t stack_size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, align_up(stack_size + kStackReserve, kPageSize));
  pthread_t id{};
  Launch* const handed_over = launch.release();
  const int error = pthread_create(&id, &attributes, thread_main, handed_over);
  if (error != 0) launch.reset(handed_over);
  pthread_attr_destroy(&attributes);
  return error;
}

Thrown throw_no_thread(Thread& thread) {
  return throw_message(
      thread, kOutOfMemoryError,
      "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Result<void> start(Thread& thread, Handle java_thread, void (*run)(Thread&)) {
  const int64_t requested = get(get(*java_thread, fields.thread_holder), fields.thread_holder_stack_size);
  const size_t stack_size = std::max(
      requested > 0 ? static_cast<size_t>(requested) : vm_options().thread_stack_size, kLeastStackSize);
  Thread* started = nullptr;
  {
    const RegistryLock lock;
    started = register_thread(lock, stack_size);
  }
  if (started == nullptr) return throw_no_thread(thread);
  bind(*started, *java_thread);
  count_as_started(*started, get(get(*java_thread, fields.thread_holder), fields.thread_holder_daemon));

  auto launch =
      std::make_unique<Launch>(Launch{started, run, string_text(get(*java_thread, fields.thread_name))});
  if (spawn(std::move(launch), stack_size) == 0) return {};
  set_status(*started, ThreadStatus::kNew);
  set(*java_thread, fields.thread_eetop, 0);
  count_as_ended(*started);
  retire(*started);
  return throw_no_thread(thread);
}

void run_java_thread(Thread& thread) {
  // An exception stays pending, for detach_current_thread() to report.
  static_cast<void>(
      call_virtual(thread, *classes.thread, "run", "()V", {Handle(thread, thread.java_thread)}));
}

void report_uncaught_exception(Thread& thread, Handle self) {
  const Handle exception = take_exception(thread);
  if (call_virtual(thread, *classes.thread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V",
                   {self, exception})
          .ok()) {
    return;
  }
  write_text(STDERR_FILENO,
             fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                         class_of(*take_exception(thread)).external_name(),
                         string_text(get(*self, fields.thread_name))));
}

void end_java_thread(Thread& thread) {
  const Handle self(thread, thread.carrier_thread);
  if (thread.pending_exception) report_uncaught_exception(thread, self);
  if (!call_virtual(thread, *classes.thread, "exit", "()V", {self}).ok()) take_exception(thread);
  if (const auto ending = thread_ending_hook.load()) ending(thread);
  release_jni_locks(thread);
  count_as_ended(thread);

  const MonitorScope joiners(thread, self);
  set_status(thread, ThreadStatus::kTerminated);
  set(*self, fields.thread_eetop, 0);
  notify_all(thread, *self).take();
}

}  // namespace

Thread& attach_current_thread() {
  Thread* thread = nullptr;
  {
    const RegistryLock lock;
    thread = register_thread(lock, vm_options().thread_stack_size);
  }
  if (thread == nullptr) fatal("no memory to attach a thread");
  enter(*thread);
  return *thread;
}

Result<void> adopt_as_java_thread(Thread& thread, std::string_view name, Handle group, bool daemon) {
  const HandleScope scope(thread);
  if (!group) group = Handle(main_group);
  TRY(class_services.initialize(thread, *classes.thread));
  const Handle self = TRY(new_instance(thread, *classes.thread));
  const Handle java_name = name.empty() ? Handle() : TRY(new_string(thread, name));
  Method* const constructor = classes.thread->find_method(
      "<init>", name.empty() ? "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V" : kGroupAndName);

  // The constructor knows a thread that attaches itself by its being current already.
  bind(thread, *self);
  if (!call_method(thread, *constructor, std::array<JavaValue, 3>{self, group, java_name}).ok()) {
    thread.java_thread = thread.carrier_thread = Ref();
    return Thrown{};
  }
  set(get(*self, fields.thread_holder), fields.thread_holder_daemon, daemon);
  count_as_started(thread, daemon);
  return {};
}

void detach_current_thread() {
  Thread& thread = *Thread::current();
  if (thread.activity == abi::Activity::kSafe) thread.become_running();
  if (thread.carrier_thread) end_java_thread(thread);
  retire(thread);
  Thread::set_current(nullptr);
}

Result<void> start_thread_with(Thread& thread, Handle java_thread, void (*run)(Thread& self)) {
  if (get(*java_thread, fields.thread_eetop) != 0) return throw_new(thread, kIllegalThreadStateException);
  return start(thread, java_thread, run);
}

Result<void> start_java_thread(Thread& thread, Handle java_thread) {
  return start_thread_with(thread, java_thread, run_java_thread);
}

Result<void> start_service_thread(Thread& thread, std::string_view name, void (*run)(Thread& self)) {
  const HandleScope scope(thread);
  const Handle java_name = TRY(new_string(thread, name));
  const Handle java_thread =
      TRY(construct(thread, *classes.thread, kGroupAndName, {Handle(system_group), java_name}));
  set(get(*java_thread, fields.thread_holder), fields.thread_holder_daemon, true);
  return start(thread, java_thread, run);
}

Result<void> create_main_java_thread(Thread& thread) {
  const HandleScope scope(thread);
  const Handle system = TRY(construct(thread, *classes.thread_group, "()V"));
  const Handle name = TRY(new_string(thread, "main"));
  const Handle main = TRY(construct(thread, *classes.thread_group, kGroupAndName, {system, name}));
  system_group = new_root(RootStrength::kStrong, *system);
  main_group = new_root(RootStrength::kStrong, *main);
  return adopt_as_java_thread(thread, "main", main, false);
}

void wait_for_other_threads(Thread& thread) {
  const uint32_t own = thread.is_daemon ? 0 : 1;
  const SafeScope safe(thread);
  for (uint32_t count = non_daemon_count; count > own; count = non_daemon_count)
    futex_wait(non_daemon_count, count);
}

ThreadCounts thread_counts() {
  const std::lock_guard lock(counts_mutex);
  return counts;
}

void reset_peak_thread_count() {
  const std::lock_guard lock(counts_mutex);
  counts.peak = counts.live;
}

Thread* thread_of(Ref java_thread) {
  return reinterpret_cast<Thread*>(get(java_thread, fields.thread_eetop));
}

ThreadStatus status_of(const Thread& thread) {
  const Ref holder = thread.carrier_thread ? get(thread.carrier_thread, fields.thread_holder) : Ref();
  return holder ? ThreadStatus{get(holder, fields.thread_holder_status)} : ThreadStatus::kRunnable;
}

void set_status(Thread& thread, ThreadStatus status) {
  const Ref holder = thread.carrier_thread ? get(thread.carrier_thread, fields.thread_holder) : Ref();
  if (holder) set(holder, fields.thread_holder_status, static_cast<int32_t>(status));
}

}  // namespace bromo
