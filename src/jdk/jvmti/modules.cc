// Modules, and the paths on which classes are looked for.

#include "loading/modules.h"

#include "jdk/jvmti/function_table.h"
#include "loading/boot_path.h"
#include "loading/loader.h"
#include "loading/loader_data.h"
#include "loading/resolution.h"
#include "model/library.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/format.h"

namespace bromo::jvmti {
namespace {

using library::classes;

Status all_modules(Call call, jint& count, jobject*& modules) {
  std::vector<Ref> found;
  {
    const std::lock_guard lock(loading_mutex());
    for_each_loader([&](const Loader& loader) {
      found.push_back(gc::load_root(loader.unnamed_module.object));
      for (const Module* module : loader.modules) found.push_back(gc::load_root(module->object));
    });
  }
  std::erase(found, Ref());
  return return_array(found, count, modules, [&](Ref module) { return call.local(module); });
}

Status named_module(Call call, Handle loader, std::string_view package_name, jobject& module) {
  if (loader && !is_instance_of(*loader, *classes.class_loader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Loader& owner = loader_of(*loader);
  const std::lock_guard lock(loading_mutex());
  const Package* const package = owner.packages.find(package_name);
  const bool is_named = package != nullptr && package->module->is_named();
  module = is_named ? call.local(gc::load_root(package->module->object)) : nullptr;
  return {};
}

// An unnamed module reads, exports and uses everything already.
Status change(Call call, JavaModule module, std::string_view method, std::string_view descriptor,
              JavaArguments arguments) {
  if (!get(*module, library::fields.module_name)) return {};
  return call_modules(call.thread, method, descriptor, arguments);
}

Status add_reads(Call call, JavaModule module, JavaModule other) {
  const JavaScope scope(call.thread);
  return change(call, module, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V", {module, other});
}

template <bool opens>
Status add_access(Call call, JavaModule module, std::string_view package, JavaModule other) {
  const JavaScope scope(call.thread);
  Result<Handle> name = new_string(call.thread, package);
  if (!name.ok()) return JVMTI_ERROR_OUT_OF_MEMORY;
  return change(call, module, opens ? "addOpens" : "addExports",
                "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V", {module, name.value(), other});
}

Status add_uses(Call call, JavaModule module, Class& service) {
  const JavaScope scope(call.thread);
  return change(call, module, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V",
                {module, mirror_of(call.thread, service)});
}

Status add_provides(Call call, JavaModule module, Class& service, Class& provider) {
  const JavaScope scope(call.thread);
  return change(call, module, "addProvides", "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V",
                {module, mirror_of(call.thread, service), mirror_of(call.thread, provider)});
}

Status is_modifiable_module(Call /*call*/, JavaModule /*module*/, jboolean& answer) {
  answer = JNI_TRUE;
  return {};
}

void append_to_property(std::string_view name, std::string_view segment) {
  const std::string path(system_property(name).value_or(""));
  set_system_property(name, fmt::format("{}{}{}", path, path.empty() ? "" : ":", segment));
}

Result<void> append_to_system_loader(Thread& thread, std::string_view jar) {
  const JavaValue loader =
      TRY(call_static(thread, *classes.class_loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
  Method* const append = lookup_method(class_of(*loader.as_object()), "appendToClassPathForInstrumentation",
                                       "(Ljava/lang/String;)V");
  if (append == nullptr || append->flags.is_static()) return throw_new(thread, kNoSuchMethodError);
  const Handle path = TRY(new_string(thread, jar));
  TRY(call_method(thread, *append, std::array<JavaValue, 2>{loader, path}));
  return {};
}

// Once the program runs, only a jar may be added to either path.
Status check_segment(std::string_view segment) {
  return phase == JVMTI_PHASE_ONLOAD || is_jar(std::string(segment)) ? Status()
                                                                     : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

Status add_to_boot_path(Environment& /*environment*/, std::string_view segment) {
  TRY(check_segment(segment));
  if (!append_to_boot_path(segment).ok()) return JVMTI_ERROR_INTERNAL;
  if (phase == JVMTI_PHASE_ONLOAD) append_to_property("jdk.boot.class.path.append", segment);
  return {};
}

Status add_to_class_path(Environment& /*environment*/, std::string_view segment) {
  TRY(check_segment(segment));
  if (phase == JVMTI_PHASE_ONLOAD) {
    append_to_property("java.class.path", segment);
    return {};
  }
  if (Thread::current() == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  const NativeCaller caller(current_env());
  const JavaScope scope(caller.thread);
  if (append_to_system_loader(caller.thread, segment).ok()) return {};
  return exception_is(caller.thread, kNoSuchMethodError) ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED
                                                         : JVMTI_ERROR_INTERNAL;
}

}  // namespace

Status call_modules(Thread& thread, std::string_view method, std::string_view descriptor,
                    JavaArguments arguments) {
  Result<Class*> modules = load_class(thread, boot_loader(), "jdk/internal/module/Modules");
  if (modules.ok() && call_static(thread, *modules.value(), method, descriptor, arguments).ok()) return {};
  return exception_is(thread, kIllegalArgumentException) ? JVMTI_ERROR_ILLEGAL_ARGUMENT
                                                         : JVMTI_ERROR_INTERNAL;
}

void add_module_functions(FunctionTable& table) {
  using enum When;
  bind<all_modules, kLive>(table.GetAllModules);
  bind<named_module, kLive>(table.GetNamedModule);
  bind<add_reads, kLive>(table.AddModuleReads);
  bind<add_access<false>, kLive>(table.AddModuleExports);
  bind<add_access<true>, kLive>(table.AddModuleOpens);
  bind<add_uses, kLive>(table.AddModuleUses);
  bind<add_provides, kLive>(table.AddModuleProvides);
  bind<is_modifiable_module, kLive>(table.IsModifiableModule);
  bind<add_to_boot_path, kLoadingOrLive>(table.AddToBootstrapClassLoaderSearch);
  bind<add_to_class_path, kLoadingOrLive>(table.AddToSystemClassLoaderSearch);
}

}  // namespace bromo::jvmti
