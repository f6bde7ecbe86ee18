#pragma once

// The JVMTI function table is filled by topic. Functions are written over the VM's own types, and bind()
// derives the C form, with the checks that every function makes of its arguments:
//
//   Status is_interface(Call call, Class& type, jboolean& answer);
//   bind<is_interface>(table.IsInterface);
//
// A reference is a pointer that may not be null. A function that takes an Environment& in place of the Call
// may be called by any thread, and touches no object.

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "jdk/entry.h"
#include "jdk/jni/function_table.h"
#include "jdk/jvmti/environment.h"
#include "model/field.h"
#include "model/method.h"
#include "runtime/java_calls.h"

namespace bromo::jvmti {

using FunctionTable = jvmtiInterface_1_;
using Status = Result<void, jvmtiError>;

const FunctionTable& function_table();
void add_environment_functions(FunctionTable& table);
void add_event_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_member_functions(FunctionTable& table);
void add_module_functions(FunctionTable& table);
void add_raw_monitor_functions(FunctionTable& table);
void add_stack_functions(FunctionTable& table);
void add_system_functions(FunctionTable& table);
void add_thread_functions(FunctionTable& table);

// The thread is running. The handles that it makes belong to the caller, as its local references.
struct Call {
  Environment& environment;
  Thread& thread;

  jobject local(Ref object) const;
  jclass local(const Class& type) const;
};

// Around Java code or a callback: sets a pending exception aside, and drops any new one and all new handles.
class JavaScope {
 public:
  explicit JavaScope(Thread& thread)
      : thread_(thread), handles_(thread), earlier_(thread, std::exchange(thread.pending_exception, Ref())) {}
  ~JavaScope() { thread_.pending_exception = *earlier_; }

 private:
  Thread& thread_;
  HandleScope handles_;
  Handle earlier_;
};

// Parameters that are checked to be of one class. A null JavaThread stands for the current thread.
struct JavaThread : Handle {};
struct JavaModule : Handle {};

inline Status require(bool capability) { return capability ? Status() : JVMTI_ERROR_MUST_POSSESS_CAPABILITY; }

// Results are in memory that the agent deallocates.
template <typename T>
T* allocate_array(size_t count) {
  void* const memory = std::calloc(std::max<size_t>(count, 1), sizeof(T));
  if (memory == nullptr) fatal("no memory for an agent's result");
  return static_cast<T*>(memory);
}
char* copy_text(std::string_view text);
// For a result that the caller may decline with a null pointer.
void return_text(std::optional<std::string_view> text, char** result);

template <typename Items, typename T, typename Convert>
Status return_array(const Items& items, jint& count, T*& array, Convert convert) {
  count = static_cast<jint>(items.size());
  array = allocate_array<T>(items.size());
  std::transform(items.begin(), items.end(), array, convert);
  return {};
}

// Runs `inspect` on the thread, stopping it first unless it is the caller.
Status inspect_thread(Call call, JavaThread target, FunctionRef<void(Thread&)> inspect);
jint state_of_thread(Ref java_thread);

// Calls a static method of jdk.internal.module.Modules. The caller has a JavaScope.
Status call_modules(Thread& thread, std::string_view method, std::string_view descriptor,
                    JavaArguments arguments);

std::optional<std::string_view> system_property(std::string_view name);
// Only while agents are being loaded.
void set_system_property(std::string_view name, std::string_view value);

// How a C argument becomes the parameter P.
template <typename P>
struct Parameter {
  static jvmtiError check(auto /*argument*/) { return JVMTI_ERROR_NONE; }
  static P from(auto argument) { return argument; }
};

template <typename T>
struct Parameter<T&> {
  static jvmtiError check(const void* pointer) {
    if (pointer != nullptr) return JVMTI_ERROR_NONE;
    if (std::is_same_v<T, Method>) return JVMTI_ERROR_INVALID_METHODID;
    return std::is_same_v<T, Field> ? JVMTI_ERROR_INVALID_FIELDID : JVMTI_ERROR_NULL_POINTER;
  }
  static T& from(T* pointer) { return *pointer; }
  static T& from(jmethodID id) { return jni::from_jni(id); }
  static T& from(jfieldID id) { return jni::from_jni(id); }
};

template <>
struct Parameter<std::string_view> : Parameter<const char&> {
  static std::string_view from(const char* text) { return text; }
};

template <>
struct Parameter<Handle> : Parameter<jobject> {
  static Handle from(jobject object) { return jni::ObjectArgument(object); }
};

template <>
struct Parameter<Class&> {
  static jvmtiError check(jobject object);
  static Class& from(jobject object) { return jni::ObjectArgument(object); }
};

template <>
struct Parameter<JavaThread> {
  static jvmtiError check(jobject object);
  static JavaThread from(jobject object);
};

template <>
struct Parameter<JavaModule> {
  static jvmtiError check(jobject object);
  static JavaModule from(jobject object) { return {Parameter<Handle>::from(object)}; }
};

// The phases in which a function may be called.
enum class When : uint8_t { kAlways, kLoading, kLoadingOrLive, kStartedOrLive, kLive };
jvmtiError admit(jvmtiEnv* environment, When when);

template <typename First, typename... Parameters, typename... Args>
jvmtiError check_and_call(Status (*function)(First, Parameters...), std::type_identity_t<First> first,
                          Args... arguments) {
  for (const jvmtiError error : {JVMTI_ERROR_NONE, Parameter<Parameters>::check(arguments)...}) {
    if (error != JVMTI_ERROR_NONE) return error;
  }
  Status status = function(first, Parameter<Parameters>::from(arguments)...);
  return status.ok() ? JVMTI_ERROR_NONE : status.error();
}

template <typename... Parameters, typename... Args>
jvmtiError dispatch(Status (*function)(Environment&, Parameters...), jvmtiEnv* environment,
                    Args... arguments) {
  return check_and_call(function, *static_cast<Environment*>(environment), arguments...);
}

template <typename... Parameters, typename... Args>
jvmtiError dispatch(Status (*function)(Call, Parameters...), jvmtiEnv* environment, Args... arguments) {
  if (Thread::current() == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  const NativeCaller caller(current_env());
  return check_and_call(function, {*static_cast<Environment*>(environment), caller.thread}, arguments...);
}

template <auto function, When when = When::kStartedOrLive, typename... Args>
void bind(jvmtiError (*&slot)(jvmtiEnv*, Args...)) {
  slot = [](jvmtiEnv* environment, Args... arguments) {
    const jvmtiError refusal = admit(environment, when);
    return refusal != JVMTI_ERROR_NONE ? refusal : dispatch(function, environment, arguments...);
  };
}

}  // namespace bromo::jvmti
