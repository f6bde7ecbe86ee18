#include "loading/loader_data.h"

#include "classfile/descriptor.h"
#include "loading/constraints.h"
#include "loading/loader.h"
#include "model/image_state.h"
#include "model/root_table.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/metadata_roots.h"
#include "runtime/strings.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using library::fields;

constinit std::mutex mutex;

BROMO_IMAGE_STATE std::array<Loader*, static_cast<size_t>(Loader::Kind::kCustom)> builtin_loaders{};

Loader& add_loader(Loader::Kind kind, Ref object) {
  if (kind == Loader::Kind::kCustom)
    return *unloadable_owners().loaders.emplace_back(std::make_unique<Loader>(kind, object));
  Loader*& builtin = builtin_loaders[static_cast<size_t>(kind)];
  if (builtin != nullptr) return add_loader(Loader::Kind::kCustom, object);  // Reflection can make a second.
  builtin = MetadataArena(false).make<Loader>(kind, object);
  return *builtin;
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

UnloadableOwners& unloadable_owners() { return immortal<UnloadableOwners>(); }

Loader* builtin_loader(Loader::Kind kind) { return builtin_loaders[static_cast<size_t>(kind)]; }

void for_each_loader(FunctionRef<void(Loader&)> visit) {
  for (Loader* loader : builtin_loaders) {
    if (loader != nullptr) visit(*loader);
  }
  for (const auto& loader : unloadable_owners().loaders) visit(*loader);
}

Loader::Loader(Kind loader_kind, Ref object) : kind(loader_kind), group(loader_kind == Kind::kCustom) {
  group.anchor = group.new_root(object);
  if (object) store_root(unnamed_module.object, get(object, fields.class_loader_unnamed_module));
}

Ref Loader::object() const { return gc::load_root(group.anchor); }

Package& Loader::add_package(std::string_view name, Module& module) {
  return packages.add(*group.make<Package>(module, name));
}

Loader& boot_loader() {
  Loader* const loader = builtin_loader(Loader::Kind::kBoot);
  return loader != nullptr ? *loader : add_loader(Loader::Kind::kBoot, Ref());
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
    return loader.classes.find(name);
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
    for_each_loader([&](const Loader& loader) { add(loader.group); });
    for (const auto& group : unloadable_owners().hidden_groups) add(*group);
  }
  for (Class* type : all) visit(*type);
}

Package& package_for(Loader& loader, std::string_view class_name) {
  const std::string_view name = classfile::package_of(class_name);
  const bool early = loader.kind == Loader::Kind::kBoot && !is_base_module_defined();
  Module& fallback = early ? base_module() : loader.unnamed_module;
  const std::lock_guard lock(mutex);
  Package* const known = loader.packages.find(name);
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
    if (Class* const existing = loader.classes.find(type.name)) return existing;
    rival = settle_constraint(loader, type);
    if (rival == nullptr) return &loader.classes.add(type);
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
