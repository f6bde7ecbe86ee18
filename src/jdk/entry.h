#pragma once

// How native code enters the VM. A jobject parameter is declared as a Handle, which is passed alike.
//
//   JVM_EXPORT jobject JVM_Clone(JNIEnv* env, Handle object) {
//     return enter(env, [&](Thread& thread) { return clone_object(thread, object); });
//   }
//
// A function that is only ever called through a pointer needs no wrapper of its own:
//
//   Result<Handle> allocate_instance(Thread& thread, Handle unsafe, Handle mirror);
//   constexpr VmNative kNatives[] = {native<allocate_instance>("jdk/internal/misc/Unsafe",
//   "allocateInstance")};

#include <jni.h>  // IWYU pragma: export

#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/handle.h"
#include "support/result.h"

#define JVM_EXPORT extern "C" [[gnu::visibility("default")]]

namespace bromo {

inline jobject to_jobject(Handle handle) { return reinterpret_cast<jobject>(handle.slot()); }
inline Handle to_handle(jobject object) { return Handle(reinterpret_cast<Ref*>(object)); }

// Makes the thread of `env` run while it lasts. In a JNI critical region the thread is running already.
class NativeCaller {
 public:
  explicit NativeCaller(JNIEnv* env)
      : thread(Thread::from_jni_env(env)),
        was_safe_(thread.activity.load(std::memory_order_relaxed) == abi::Activity::kSafe) {
    if (was_safe_) thread.become_running();
  }
  ~NativeCaller() {
    if (was_safe_) thread.become_safe();
  }
  NativeCaller(const NativeCaller&) = delete;

  Thread& thread;

 private:
  bool was_safe_;
};

// One visit from native code. The thread runs meanwhile, and the handles that it makes are freed at the end.
// An exception that was pending is set aside, and comes back unless another is thrown.
class VmVisit {
 public:
  explicit VmVisit(JNIEnv* env);
  ~VmVisit();
  VmVisit(const VmVisit&) = delete;

  Thread& thread() const { return caller_.thread; }

  // A result in its C form. An object becomes a local reference of the caller, a class that of its mirror,
  // and a failure zero. This ends the visit's work: it may free the handles.
  jobject convert(Ref object);
  jobject convert(Handle object) { return convert(*object); }
  jobject convert(Class* type);
  template <typename T>
  requires std::is_scalar_v<T> T convert(T value) { return value; }
  void convert(Result<void> /*result*/) {}
  template <typename T>
  auto convert(Result<T> result) {
    return convert(result.value_or(T{}));
  }

 private:
  void finish();

  NativeCaller caller_;
  Ref* callers_top_;
  Handle earlier_exception_;
};

// Runs `body`, which takes the Thread and returns nothing, a scalar, a Ref, a Handle, a Class*, or a Result
// of one of these.
template <typename Body>
auto enter(JNIEnv* env, Body body) {
  VmVisit visit(env);
  if constexpr (std::is_void_v<decltype(body(visit.thread()))>) {
    body(visit.thread());
  } else {
    return visit.convert(body(visit.thread()));
  }
}

// For the entry points that get no JNIEnv.
inline JNIEnv* env_of(Thread& thread) { return static_cast<JNIEnv*>(thread.jni_env()); }
inline JNIEnv* current_env() { return env_of(*Thread::current()); }

// Throws the UnsupportedOperationException of an entry point that this VM lacks.
Thrown throw_unsupported(Thread& thread, std::string_view entry_point);

// Exports an entry point that does only that.
#define BROMO_UNSUPPORTED(name)                                                                      \
  JVM_EXPORT jobject name(JNIEnv* env) {                                                             \
    return enter(env, [](Thread& thread) { return Result<Ref>(throw_unsupported(thread, #name)); }); \
  }

// Entry<function>::call takes a JNIEnv* where `function` takes a Thread&.
template <auto function>
struct Entry;
template <typename R, typename... Args, R (*function)(Thread&, Args...)>
struct Entry<function> {
  static auto call(JNIEnv* env, Args... arguments) {
    return enter(env, [&](Thread& thread) { return function(thread, arguments...); });
  }
};

// A native method that the VM itself supplies. Its function takes the thread, then the receiver or the
// class's mirror, then the Java parameters; a boolean is a bool.
struct VmNative {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // Empty unless the name is overloaded among the holder's natives.
  const void* (*address)();     // Casting a function's address is no constant expression.
};

template <auto function>
constexpr VmNative native(std::string_view holder, std::string_view name, std::string_view descriptor = {}) {
  return {holder, name, descriptor, [] { return reinterpret_cast<const void*>(&Entry<function>::call); }};
}

}  // namespace bromo
