// The entry points for modules and the boot loader's packages. loading/modules.h does the work.

#include "loading/modules.h"

#include <string>
#include <vector>

#include "heap/access.h"
#include "jdk/entry.h"
#include "loading/library_objects.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

std::string text_or_empty(Handle string) { return string ? string_text(*string) : std::string(); }

Result<std::string> package_name(Thread& thread, Handle string) {
  if (!string) return throw_new(thread, kNullPointerException, "package is null");
  return string_text(*string);
}

}  // namespace

JVM_EXPORT void JVM_DefineModule(JNIEnv* env, Handle module, bool is_open, Handle version, Handle location,
                                 Handle package_array) {
  enter(env, [&](Thread& thread) -> Result<void> {
    std::vector<std::string> packages(package_array ? array_length(*package_array) : 0);
    for (size_t i = 0; i < packages.size(); ++i) {
      const Ref name = gc::load_element(*package_array, i);
      if (!is_instance_of(name, *library::classes.string)) {
        return throw_new(thread, kIllegalArgumentException, "Bad package name");
      }
      packages[i] = string_text(name);
    }
    return define_module(thread, module, is_open, text_or_empty(version), text_or_empty(location), packages);
  });
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, Handle module) {
  enter(env, [&](Thread& thread) { return set_boot_unnamed_module(thread, module); });
}

JVM_EXPORT void JVM_AddReadsModule(JNIEnv* env, Handle from, Handle to) {
  enter(env, [&](Thread& thread) { return add_reads(thread, from, to); });
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv* env, Handle from, Handle package, Handle to) {
  enter(env, [&](Thread& thread) -> Result<void> {
    if (!to) return throw_new(thread, kNullPointerException, "to_module is null");
    const std::string name = TRY(package_name(thread, package));
    return add_exports(thread, from, name, to);
  });
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, Handle from, Handle package) {
  enter(env, [&](Thread& thread) -> Result<void> {
    const std::string name = TRY(package_name(thread, package));
    return add_exports(thread, from, name, Handle());
  });
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, Handle from, Handle package) {
  enter(env, [&](Thread& thread) -> Result<void> {
    const std::string name = TRY(package_name(thread, package));
    return add_exports_to_unnamed(thread, from, name);
  });
}

JVM_EXPORT jobject JVM_GetSystemPackage(JNIEnv* env, Handle package) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    const std::string location = boot_package_location(text_or_empty(package));
    return location.empty() ? Handle() : new_string(thread, location);
  });
}

JVM_EXPORT jobject JVM_GetSystemPackages(JNIEnv* env) {
  return enter(env, [&](Thread& thread) {
    const std::vector<std::string> names = boot_packages();
    return new_array_of(thread, *library::classes.string, names.size(),
                        [&](size_t i) { return new_string(thread, names[i]); });
  });
}

}  // namespace bromo
