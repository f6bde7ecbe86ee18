// Searches of the current thread's stack for one frame.

#include "jdk/entry.h"
#include "loading/loader.h"
#include "model/library.h"
#include "runtime/exceptions.h"
#include "runtime/stack_walk.h"

namespace bromo {
namespace {

// Reflection and method handles call on another's behalf.
bool is_go_between(const Method& method) {
  return method.is_lambda_form || method.holder->is_subtype_of(*library::classes.method_accessor) ||
         (method.holder == library::classes.method && method.name() == "invoke");
}

// Such a method holds the bindings as its first parameter for as long as they are in force. It calls
// Thread.ensureMaterializedForStackWalk, so the compiler leaves it to the interpreter.
bool binds_scoped_values(const Method& method) {
  const Class& holder = *method.holder;
  return (&holder == library::classes.thread || holder.name == "java/lang/ScopedValue$Carrier") &&
         method.name() == "runWith";
}

}  // namespace

JVM_EXPORT jobject JVM_GetCallerClass(JNIEnv* env) {
  return enter(env, [&](Thread& thread) -> Result<Class*> {
    // Reflection.getCallerClass() is at depth 0, and the method that asks at depth 1.
    int depth = -1;
    bool may_ask = true;
    Class* caller = nullptr;
    for_each_activation(thread, [&](const Activation& activation) {
      const Method& method = *activation.method;
      if (++depth == 1) may_ask = method.is_caller_sensitive;
      if (depth > 1 && !is_go_between(method)) caller = method.holder;
      return caller == nullptr;
    });
    if (!may_ask) return throw_new(thread, kInternalError, "CallerSensitive annotation expected at frame 1");
    return caller;
  });
}

JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return enter(env, [&](Thread& thread) {
    const Loader* found = nullptr;
    for_each_activation(thread, [&](const Activation& activation) {
      const Loader* loader = activation.method->holder->loader;
      if (!is_boot_or_platform(*loader)) found = loader;
      return found == nullptr;
    });
    return found != nullptr ? loader_object(thread, *found) : Handle();
  });
}

JVM_EXPORT jobject JVM_FindScopedValueBindings(JNIEnv* env, Handle /*thread_class*/) {
  return enter(env, [&](Thread& thread) {
    Ref bindings;
    for_each_activation(thread, [&](const Activation& activation) {
      if (!binds_scoped_values(*activation.method)) return true;
      BROMO_CHECK(activation.frame.code->kind == CodeKind::kInterpreter);
      bindings = Ref(static_cast<uint32_t>(activation.frame.interpreted().slots()[1]));
      return !bindings;
    });
    return bindings;
  });
}

}  // namespace bromo
