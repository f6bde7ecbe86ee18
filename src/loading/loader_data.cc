#include "loading/loader_data.h"

#include "classfile/descriptor.h"
#include "loading/constraints.h"
#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/metadata_roots.h"
#include "runtime/strings.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using library::fields;

constinit std::mutex mutex;

Loader& add_loader(Loader::Kind kind, Ref object) {
  return *class_owners().loaders.emplace_back(std::make_unique<Loader>(kind, object));
}

Loader::Kind kind_of(const Class& loader_class) {
  if (loader_class.loader->kind != Loader::Kind::kBoot) return Loader::Kind::kCustom;
  if (loader_class.name == "jdk/internal/loader/ClassLoaders$AppClassLoader")
    return Loader::Kind::kApplication;
  if (loader_class.name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader")
    return Loader::Kind::kPlatform;
  return Loader::Kind::kCustom;
}

}  // namespace

std::mutex& loading_mutex() { return mutex; }

ClassOwners& class_owners() { return immortal<ClassOwners>(); }

Loader::Loader(Kind loader_kind, Ref object) : kind(loader_kind), group(loader_kind == Kind::kCustom) {
  group.anchor = group.new_root(object);
  unnamed_module.id = new_module_id();
  unnamed_module.loader = this;
  unnamed_module.object = group.new_root(object ? get(object, fields.class_loader_unnamed_module) : Ref());
}

Ref Loader::object() const { return gc::load_root(group.anchor); }

Class* Loader::find(std::string_view name) const {
  const auto found = classes.find(name);
  return found != classes.end() ? found->second : nullptr;
}

Package* Loader::find_package(std::string_view name) const {
  const auto found = packages.find(name);
  return found != packages.end() ? found->second.get() : nullptr;
}

Package& Loader::add_package(std::string_view name, Module& module) {
  auto package = std::make_unique<Package>();
  package->name = name;
  package->module = &module;
  const std::string_view key = package->name;
  return *packages.emplace(key, std::move(package)).first->second;
}

Loader& boot_loader() {
  static Loader& loader = add_loader(Loader::Kind::kBoot, Ref());
  return loader;
}

Loader& loader_of(Ref class_loader) {
  if (!class_loader) return boot_loader();
  if (get(class_loader, fields.class_loader_data) == 0) {
    const std::lock_guard lock(mutex);
    if (get(class_loader, fields.class_loader_data) == 0) {
      Loader& loader = add_loader(kind_of(class_of(class_loader)), class_loader);
      set(class_loader, fields.class_loader_data, reinterpret_cast<int64_t>(&loader));
    }
  }
  return *reinterpret_cast<Loader*>(get(class_loader, fields.class_loader_data));
}

Handle loader_object(Thread& thread, const Loader& loader) { return {thread, loader.object()}; }

bool is_builtin(const Loader& loader) { return loader.kind != Loader::Kind::kCustom; }

bool is_boot_or_platform(const Loader& loader) { return loader.kind <= Loader::Kind::kPlatform; }

std::string describe_loader(const Loader& loader) {
  if (loader.kind == Loader::Kind::kBoot) return "'bootstrap'";
  const Ref description = get(loader.object(), fields.class_loader_name_and_id);
  return description ? string_text(description) : class_of(loader.object()).external_name();
}

Class* find_loaded_class(Loader& loader, std::string_view name) {
  const size_t dimensions = name.find_first_not_of('[');
  if (dimensions == 0) {
    const std::lock_guard lock(mutex);
    return loader.find(name);
  }
  if (dimensions == std::string_view::npos) return nullptr;
  const std::string_view element = name.substr(dimensions);
  Class* type = nullptr;
  if (element.size() > 2 && element.front() == 'L' && element.back() == ';' && element[1] != '[') {
    type = find_loaded_class(loader, element.substr(1, element.size() - 2));
  } else if (element.size() == 1 && is_primitive(value_type_of(element[0]))) {
    type = &library::classes.primitive(value_type_of(element[0]));
  }
  for (size_t i = 0; i < dimensions && type != nullptr; ++i) type = type->array_class;
  return type;
}

void for_each_class(FunctionRef<void(Class&)> visit) {
  std::vector<Class*> all;
  {
    const std::lock_guard lock(mutex);
    const auto add = [&](const ClassGroup& group) {
      all.insert(all.end(), group.classes.begin(), group.classes.end());
    };
    for (const auto& loader : class_owners().loaders) add(loader->group);
    for (const auto& group : class_owners().hidden_groups) add(*group);
  }
  for (Class* type : all) visit(*type);
}

Package& package_for(Loader& loader, std::string_view class_name) {
  const std::string_view name = classfile::package_of(class_name);
  const bool early = loader.kind == Loader::Kind::kBoot && !is_base_module_defined();
  Module& fallback = early ? base_module() : loader.unnamed_module;
  const std::lock_guard lock(mutex);
  Package* const known = loader.find_package(name);
  return known != nullptr ? *known : loader.add_package(name, fallback);
}

Result<void> retain_in_loader(Thread& thread, Loader& loader, Handle object) {
  const HandleScope scope(thread);
  return prepend_to_list(thread, loader_object(thread, loader), fields.class_loader_retained, object);
}

Result<Class*> record_class(Thread& thread, Loader& loader, Class& type) {
  if (type.unloadable && type.loader != &loader)
    TRY(retain_in_loader(thread, loader, mirror_of(thread, type)));
  const Class* rival = nullptr;
  {
    const std::lock_guard lock(mutex);
    if (Class* const existing = loader.find(type.name)) return existing;
    rival = settle_constraint(loader, type);
    if (rival == nullptr) return loader.classes.emplace(type.name, &type).first->second;
  }
  const std::string_view noun = type.is_interface() ? "interface" : "class";
  return throw_new(
      thread, kLinkageError,
      "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
      "previously loaded by {}.",
      describe_loader(loader), noun, type.external_name(), noun, describe_loader(*rival->loader));
}

Handle loading_lock(Thread& thread, const Loader& loader) {
  const Ref object = loader.object();
  return {thread, object && !get(object, fields.class_loader_parallel_lock_map) ? object : Ref()};
}

}  // namespace bromo
