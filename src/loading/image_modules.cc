#include "loading/image_modules.h"

#include <algorithm>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "loading/boot_path.h"
#include "loading/loader.h"
#include "loading/loader_data.h"
#include "model/library.h"
#include "model/object.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

Package* find_image_package(std::string_view class_name) {
  const std::lock_guard lock(loading_mutex());
  for (const Loader::Kind kind : {Loader::Kind::kApplication, Loader::Kind::kPlatform}) {
    const Loader* const loader = builtin_loader(kind);
    Package* const package =
        loader != nullptr ? loader->packages.find(classfile::package_of(class_name)) : nullptr;
    if (package != nullptr && is_read_from_image(*package->module)) return package;
  }
  return nullptr;
}

// What the loader does around defining a class, which is the same for all classes of a package.
Result<Handle> introduce_package(Thread& thread, const Package& package, std::string_view class_name) {
  const Handle loader = loader_object(thread, *package.module->loader);
  const Handle name = TRY(new_string(thread, classfile::external_class_name(class_name)));
  const JavaValue module = TRY(call_virtual(
      thread, class_of(*loader), "findLoadedModule",
      "(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;", {loader, name}));
  if (!module.as_object()) return Handle();
  const JavaValue url =
      TRY(call_virtual(thread, class_of(*module.as_object()), "codeSourceURL", "()Ljava/net/URL;", {module}));
  Class* const source_class = TRY(load_class(thread, boot_loader(), "java/security/CodeSource"));
  const Handle source =
      TRY(construct(thread, *source_class, "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", {url, Handle()}));
  const JavaValue domain =
      TRY(call_virtual(thread, class_of(*loader), "getProtectionDomain",
                       "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;", {loader, source}));

  const Handle package_name = TRY(intern_string(thread, classfile::external_class_name(package.name)));
  TRY(call_virtual(thread, *library::classes.class_loader, "getNamedPackage",
                   "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;",
                   {loader, package_name, Handle(package.module->object)}));
  return domain.as_object();
}

}  // namespace

Result<Class*> find_in_image_module(Thread& thread, std::string_view name) {
  Package* const package = find_image_package(name);
  if (package == nullptr) return nullptr;
  Loader& loader = *package->module->loader;
  if (Class* const type = find_loaded_class(loader, name)) return type;
  const auto bytes = find_image_class(package->module->name, name);
  if (!bytes) return nullptr;
  if (package->protection_domain == nullptr) {
    const Handle domain = TRY(introduce_package(thread, *package, name));
    if (!domain) return nullptr;
    package->protection_domain = loader.group.new_root(*domain);
  }

  ClassDefinition definition;
  definition.loader = &loader;
  definition.name = name;
  definition.bytes = *bytes;
  definition.protection_domain = Handle(package->protection_domain);
  definition.source = package->module->location;
  definition.trusted = true;
  return define_class(thread, definition);
}

Class* find_loaded_in_image_module(std::string_view name) {
  const Package* const package = find_image_package(name);
  return package != nullptr ? find_loaded_class(*package->module->loader, name) : nullptr;
}

bool is_image_class(const Class& type) {
  if (!is_builtin(*type.loader) || !is_read_from_image(*type.package->module)) return false;
  const auto original = find_image_class(type.package->module->name, type.name);
  const classfile::Bytes bytes = type.file->bytes();
  return original && std::equal(original->begin(), original->end(), bytes.begin(), bytes.end());
}

}  // namespace bromo
