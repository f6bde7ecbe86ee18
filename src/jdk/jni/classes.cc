#include <span>
#include <string_view>

#include "jdk/jni/function_table.h"
#include "loading/agent_hooks.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/method_body.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/stack_walk.h"

namespace bromo::jni {
namespace {

// That of the running native method; in JNI_OnLoad, that of the class which loads the library; and on a
// thread with no Java frame, the system class loader.
Result<Loader*> context_loader(Thread& thread) {
  Class* caller = nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    caller = activation.method->holder;
    return false;
  });
  if (caller == nullptr) {
    const JavaValue system = TRY(call_static(thread, *library::classes.class_loader, "getSystemClassLoader",
                                             "()Ljava/lang/ClassLoader;"));
    return &loader_of(*system.as_object());
  }
  if (caller->loader == &boot_loader() && caller->name == "jdk/internal/loader/NativeLibraries") {
    const JavaValue loading = TRY(call_static(thread, *caller, "getFromClass", "()Ljava/lang/Class;"));
    if (!loading.as_object()) return &boot_loader();
    caller = &mirrored_class(*loading.as_object());
  }
  return caller->loader;
}

Result<Class*> find_named_class(Thread& thread, const char* name) {
  if (name == nullptr) return throw_message(thread, kNoClassDefFoundError, "No class name given");
  Loader* loader = TRY(context_loader(thread));
  Class* type = TRY(load_class(thread, *loader, name));
  TRY(initialize_class(thread, *type));
  return type;
}

Result<Class*> define_named_class(Thread& thread, const char* name, Handle loader, const jbyte* bytes,
                                  jsize length) {
  if (length < 0) return throw_message(thread, kClassFormatError, "Truncated class file");
  ClassDefinition definition;
  definition.loader = &loader_of(*loader);
  if (name != nullptr) definition.name = name;
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
  return define_class(thread, definition);
}

Class* superclass(Thread& /*thread*/, Class& type) { return type.is_interface() ? nullptr : type.super; }

bool is_assignable(Thread& /*thread*/, Class& from, Class& to) {
  return &from == &to || from.is_subtype_of(to);
}

Result<Ref> module_of(Thread& thread, Handle mirror) {
  if (!mirror) return throw_message(thread, kNullPointerException, "class is null");
  if (!is_instance_of(*mirror, *library::classes.mirror)) {
    return throw_message(thread, kIllegalArgumentException, "Invalid class");
  }
  return get(*mirror, library::fields.mirror_module);
}

// The native method to which an agent has given a prefixed name; else `wrapper` itself.
Method& wrapped_native(Method& wrapper) {
  AgentHooks* const agents = agent_hooks;
  if (agents == nullptr) return wrapper;
  for (Method& method : wrapper.holder->methods) {
    if (agents->wrapper_of(method) == &wrapper)
      return method.flags.is_native() ? method : wrapped_native(method);
  }
  return wrapper;
}

Result<void> register_native(Thread& thread, Class& type, const JNINativeMethod& entry) {
  TRY(link_class(thread, type));
  Method* method = type.is_primitive() ? nullptr : lookup_method(type, entry.name, entry.signature);
  if (method == nullptr) {
    return throw_new(thread, kNoSuchMethodError, "Method '{}.{}{}' name or signature does not match",
                     type.external_name(), entry.name, entry.signature);
  }
  if (!method->flags.is_native()) method = &wrapped_native(*method);
  if (!method->flags.is_native()) {
    return throw_new(thread, kNoSuchMethodError, "Method '{}' is not declared as native",
                     method->external_name());
  }
  method->body().native_function = entry.fnPtr;
  return {};
}

jint register_natives(Thread& thread, Class& type, const JNINativeMethod* entries, jint count) {
  for (jint i = 0; i < count; ++i) {
    if (!register_native(thread, type, entries[i]).ok()) return JNI_ERR;
  }
  return JNI_OK;
}

jint unregister_natives(Thread& /*thread*/, Class& type) {
  for (Method& method : type.methods) {
    if (MethodBody* body = method.current_body) body->native_function = nullptr;
  }
  return JNI_OK;
}

}  // namespace

void add_class_functions(FunctionTable& table) {
  bind<find_named_class>(table.FindClass);
  bind<define_named_class>(table.DefineClass);
  bind<superclass>(table.GetSuperclass);
  bind<is_assignable>(table.IsAssignableFrom);
  bind<module_of>(table.GetModule);
  bind<register_natives>(table.RegisterNatives);
  bind<unregister_natives>(table.UnregisterNatives);
}

}  // namespace bromo::jni
