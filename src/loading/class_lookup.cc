// Finding a class by name: in a loader's table, on the boot path, or by asking a ClassLoader.

#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "loading/boot_path.h"
#include "loading/image_modules.h"
#include "loading/loader.h"
#include "loading/loader_data.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

// The boot loader's named module that has the class's package, or null.
const Module* boot_module_of(std::string_view name) {
  if (!is_base_module_defined()) return &base_module();
  Loader& loader = boot_loader();
  const std::lock_guard lock(loading_mutex());
  const Package* const package = loader.packages.find(classfile::package_of(name));
  return package != nullptr && package->module->is_named() ? package->module : nullptr;
}

Result<Class*> find_on_boot_path(Thread& thread, std::string_view name) {
  if (!classfile::is_class_name(name)) return nullptr;
  const Module* const module = boot_module_of(name);
  const std::optional<BootClassBytes> found =
      read_boot_class(thread, module != nullptr ? module->name : "", name);
  if (!found) return nullptr;
  ClassDefinition definition;
  definition.loader = &boot_loader();
  definition.name = name;
  definition.bytes = found->bytes();
  definition.source = found->source;
  definition.from_boot_path = true;
  definition.trusted = !found->mapped.empty();
  return define_class(thread, definition);
}

Result<Class*> ask_loader(Thread& thread, Loader& loader, std::string_view name) {
  const Handle object = loader_object(thread, loader);
  const MonitorScope lock(thread, loading_lock(thread, loader));
  if (Class* const type = find_loaded_class(loader, name)) return type;

  // The built-in loaders go straight to the module that has the package, so no Java need run.
  Class* type = nullptr;
  if (is_builtin(loader)) {
    type = TRY(boot_module_of(name) != nullptr ? find_class(thread, boot_loader(), name)
                                               : find_in_image_module(thread, name));
  }
  if (type == nullptr) {
    const Handle java_name = TRY(new_string(thread, classfile::external_class_name(name)));
    const JavaValue answer = TRY(call_virtual(thread, *library::classes.class_loader, "loadClass",
                                              "(Ljava/lang/String;)Ljava/lang/Class;", {object, java_name}));
    if (!answer.as_object()) return nullptr;
    type = &mirrored_class(*answer.as_object());
    if (type->name != name || type->file == nullptr || type->is_hidden) return nullptr;
  }
  if (find_loaded_class(loader, name) == type) return type;
  return record_class(thread, loader, *type);
}

Result<Class*> find_array_class(Thread& thread, Loader& loader, std::string_view name) {
  if (!classfile::is_field_descriptor(name)) return nullptr;
  const size_t dimensions = name.find_first_not_of('[');
  const classfile::TypeDescriptor element{name.substr(dimensions)};
  Class* type = is_primitive(element.type()) ? &library::classes.primitive(element.type())
                                             : TRY(find_class(thread, loader, element.class_name()));
  for (size_t i = 0; i < dimensions && type != nullptr; ++i) type = TRY(array_class_of(thread, *type));
  return type;
}

}  // namespace

Result<Class*> find_class(Thread& thread, Loader& loader, std::string_view name) {
  if (Class* const type = find_loaded_class(loader, name)) return type;
  const HandleScope scope(thread);
  if (name.starts_with('[')) return find_array_class(thread, loader, name);
  return loader.kind == Loader::Kind::kBoot ? find_on_boot_path(thread, name)
                                            : ask_loader(thread, loader, name);
}

Result<Class*> load_class(Thread& thread, Loader& loader, std::string_view name) {
  Result<Class*> found = find_class(thread, loader, name);
  if (found.ok() ? found.value() != nullptr : !exception_is(thread, kClassNotFoundException)) return found;
  const HandleScope scope(thread);
  return throw_message(thread, kNoClassDefFoundError, name, take_exception(thread));
}

Result<Class*> load_type(Thread& thread, Loader& loader, std::string_view descriptor) {
  const classfile::TypeDescriptor type{descriptor};
  if (type.type() != ValueType::kReference) return &library::classes.primitive(type.type());
  return load_class(thread, loader, type.class_name());
}

}  // namespace bromo
