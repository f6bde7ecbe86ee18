#include "jdk/jvmti/events.h"

#include <cstring>
#include <unordered_set>
#include <utility>

#include "jdk/jvmti/function_table.h"
#include "loading/agent_hooks.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "model/library.h"
#include "runtime/java_calls.h"
#include "runtime/thread_hooks.h"
#include "support/immortal.h"

namespace bromo::jvmti {
namespace {

// The events that are sent. Only the second kind can be enabled for one thread.
constexpr EventSet kGlobalEvents = event_bit(JVMTI_EVENT_VM_START) | event_bit(JVMTI_EVENT_VM_INIT) |
                                   event_bit(JVMTI_EVENT_VM_DEATH) | event_bit(JVMTI_EVENT_THREAD_START);
constexpr EventSet kThreadEvents = event_bit(JVMTI_EVENT_THREAD_END) | event_bit(JVMTI_EVENT_CLASS_LOAD) |
                                   event_bit(JVMTI_EVENT_CLASS_PREPARE) |
                                   event_bit(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
// The others that need no capability.
constexpr EventSet kUnavailableEvents = event_bit(JVMTI_EVENT_DYNAMIC_CODE_GENERATED) |
                                        event_bit(JVMTI_EVENT_DATA_DUMP_REQUEST) |
                                        event_bit(JVMTI_EVENT_RESOURCE_EXHAUSTED);

Status set_callbacks(Environment& environment, const jvmtiEventCallbacks* callbacks, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::lock_guard lock(environment.mutex);
  environment.callbacks = {};
  if (callbacks != nullptr)
    std::memcpy(&environment.callbacks, callbacks, std::min<size_t>(size, sizeof(*callbacks)));
  return {};
}

void apply(jvmtiEventMode mode, jvmtiEvent event, EventSet& events) {
  events = mode == JVMTI_ENABLE ? events | event_bit(event) : events & ~event_bit(event);
}

Status set_thread_mode(Call call, jvmtiEventMode mode, jvmtiEvent event, JavaThread target) {
  if ((event_bit(event) & kGlobalEvents) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  call.environment.update(*target, [&](Environment::PerThread& state) { apply(mode, event, state.events); });
  return {};
}

jvmtiError set_mode(jvmtiEnv* raw, jvmtiEventMode mode, jvmtiEvent event, jthread target, ...) {
  if (const jvmtiError refusal = admit(raw, When::kLoadingOrLive)) return refusal;
  if (event < JVMTI_MIN_EVENT_TYPE_VAL || event > JVMTI_MAX_EVENT_TYPE_VAL)
    return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (mode == JVMTI_ENABLE && (event_bit(event) & (kGlobalEvents | kThreadEvents)) == 0) {
    return (event_bit(event) & kUnavailableEvents) != 0 ? JVMTI_ERROR_NOT_AVAILABLE
                                                        : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  if (target != nullptr) return dispatch(set_thread_mode, raw, mode, event, target);
  auto& environment = *static_cast<Environment*>(raw);
  const std::lock_guard lock(environment.mutex);
  apply(mode, event, environment.events);
  return JVMTI_ERROR_NONE;
}

// Calls one environment's callback, if it wants the event from this thread. The callback gets references
// of its own, and neither sees nor leaves an exception.
template <typename Callback, typename... Args>
void post_to(Environment& environment, Thread& thread, jvmtiEvent event, Callback jvmtiEventCallbacks::*slot,
             Args... arguments) {
  if (!thread.java_thread || admit(&environment, When::kStartedOrLive) != JVMTI_ERROR_NONE) return;
  const EventSet own_events = environment.state_of(thread.java_thread).events;
  Callback callback = nullptr;
  {
    const std::lock_guard lock(environment.mutex);
    if (((environment.events | own_events) & event_bit(event)) != 0) callback = environment.callbacks.*slot;
  }
  if (callback == nullptr) return;

  const auto pass = [&]<typename T>(T argument) {
    if constexpr (std::is_same_v<T, Handle>) {
      return to_jobject(Handle(thread, *argument));
    } else if constexpr (std::is_same_v<T, Class*>) {
      return static_cast<jclass>(argument != nullptr ? to_jobject(mirror_of(thread, *argument)) : nullptr);
    } else {
      return argument;
    }
  };
  const auto call_safely = [&](auto... passed) {
    const SafeScope safe(thread);
    callback(&environment, env_of(thread), passed...);
  };
  const JavaScope scope(thread);
  call_safely(pass(arguments)...);
}

template <typename Callback, typename... Args>
void post(Thread& thread, jvmtiEvent event, Callback jvmtiEventCallbacks::*slot, Args... arguments) {
  for_each_environment([&](Environment& one) { post_to(one, thread, event, slot, arguments...); });
}

Handle current(Thread& thread) { return Handle(&thread.java_thread); }

void post_thread_end(Thread& thread) {
  post(thread, JVMTI_EVENT_THREAD_END, &jvmtiEventCallbacks::ThreadEnd, current(thread));
  for_each_environment([&](Environment& environment) {
    environment.update(thread.java_thread, [](Environment::PerThread& state) { state = {}; });
  });
}

// Passes the bytes along the environments of one kind.
std::optional<std::vector<uint8_t>> transform_with(Thread& thread, const ClassSource& source,
                                                   classfile::Bytes bytes, bool can_retransform) {
  const HandleScope scope(thread);
  const Handle loader = loader_object(thread, *source.loader);
  const std::string name(source.name);
  std::optional<std::vector<uint8_t>> changed;
  for_each_environment([&](Environment& environment) {
    if (static_cast<bool>(environment.held().can_retransform_classes) != can_retransform) return;
    jint length = 0;
    unsigned char* replacement = nullptr;
    post_to(environment, thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, &jvmtiEventCallbacks::ClassFileLoadHook,
            source.redefined, loader, name.empty() ? nullptr : name.c_str(), source.protection_domain,
            static_cast<jint>(bytes.size()), bytes.data(), &length, &replacement);
    if (replacement == nullptr) return;
    bytes = changed.emplace(replacement, replacement + std::max(length, 0));
    std::free(replacement);
  });
  return changed;
}

class Hooks final : public AgentHooks {
 public:
  Transformation transform(Thread& thread, const ClassSource& source) override {
    Transformation result;
    if (!source.is_retransformation) result.lasting = transform_with(thread, source, source.bytes, false);
    result.repeatable = transform_with(thread, source, result.base(source.bytes), true);
    return result;
  }

  // The module comes to read the unnamed modules of the boot and application loaders.
  void module_transformed(Thread& thread, const Module& module) override {
    if (!module.is_named()) return;
    {
      const std::lock_guard lock(mutex_);
      if (!transformed_modules_.insert(module.id).second) return;
    }
    const JavaScope scope(thread);
    static_cast<void>(call_modules(thread, "transformedByAgent", "(Ljava/lang/Module;)V",
                                   {Handle(thread, gc::load_root(module.object))}));
  }

  void class_loaded(Thread& thread, Class& type) override {
    post(thread, JVMTI_EVENT_CLASS_LOAD, &jvmtiEventCallbacks::ClassLoad, current(thread), &type);
  }

  void class_linked(Thread& thread, Class& type) override {
    post(thread, JVMTI_EVENT_CLASS_PREPARE, &jvmtiEventCallbacks::ClassPrepare, current(thread), &type);
  }

  const void* find_symbol(const char* name) override { return find_agent_symbol(name); }

  const Method* wrapper_of(const Method& native) override {
    const Method* wrapper = nullptr;
    for_each_environment([&](Environment& environment) {
      const std::lock_guard lock(environment.mutex);
      for (const std::string& prefix : environment.native_prefixes) {
        if (wrapper != nullptr || prefix.empty() || !native.name().starts_with(prefix)) continue;
        wrapper = native.holder->find_method(native.name().substr(prefix.size()), native.descriptor());
        if (wrapper != nullptr && wrapper->flags.is_native()) wrapper = nullptr;
      }
    });
    return wrapper;
  }

 private:
  std::mutex mutex_;
  std::unordered_set<ModuleId> transformed_modules_;
};

}  // namespace

void install_hooks() {
  agent_hooks = &immortal<Hooks>();
  thread_started_hook = post_thread_start;
  thread_ending_hook = post_thread_end;
}

void post_vm_start(Thread& thread) { post(thread, JVMTI_EVENT_VM_START, &jvmtiEventCallbacks::VMStart); }

void post_vm_init(Thread& thread) {
  post(thread, JVMTI_EVENT_VM_INIT, &jvmtiEventCallbacks::VMInit, current(thread));
}

void post_vm_death(Thread& thread) { post(thread, JVMTI_EVENT_VM_DEATH, &jvmtiEventCallbacks::VMDeath); }

void post_thread_start(Thread& thread) {
  post(thread, JVMTI_EVENT_THREAD_START, &jvmtiEventCallbacks::ThreadStart, current(thread));
}

void add_event_functions(FunctionTable& table) {
  bind<set_callbacks, When::kLoadingOrLive>(table.SetEventCallbacks);
  table.SetEventNotificationMode = set_mode;
}

}  // namespace bromo::jvmti
