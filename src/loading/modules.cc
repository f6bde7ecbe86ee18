#include "loading/modules.h"

#include <algorithm>
#include <atomic>

#include "classfile/descriptor.h"
#include "loading/loader.h"
#include "loading/loader_data.h"
#include "model/image_state.h"
#include "model/root_table.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"
#include "support/log.h"

namespace bromo {
namespace {

using library::fields;

constexpr std::string_view kBaseName = "java.base";

BROMO_IMAGE_STATE std::atomic<uint64_t> module_count = 0;
BROMO_IMAGE_STATE Module* base = nullptr;
BROMO_IMAGE_STATE std::atomic<bool> base_module_defined = false;

// Both sets are sorted.
bool contains(std::span<const ModuleId> set, ModuleId id) {
  return std::binary_search(set.begin(), set.end(), id);
}

void insert(ArenaVector<ModuleId>& set, ModuleId id) {
  const auto place = std::lower_bound(set.begin(), set.end(), id);
  if (place == set.end() || *place != id) set.insert(place, id);
}

std::string with_slashes(std::string_view package) {
  std::string name(package);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

Module& add_module(Loader& loader, std::string_view name) {
  return *loader.modules.emplace_back(loader.group.make<Module>(loader, name));
}

Result<void> check_module_object(Thread& thread, Handle module, std::string_view role) {
  if (!module) return throw_new(thread, kNullPointerException, "{} is null", role);
  if (is_instance_of(*module, *library::classes.module)) return {};
  return throw_new(thread, kIllegalArgumentException, "{} is not an instance of type java.lang.Module", role);
}

Result<Module*> module_of(Thread& thread, Handle module, std::string_view role) {
  TRY(check_module_object(thread, module, role));
  if (!get(*module, fields.module_name)) return &loader_of(get(*module, fields.module_loader)).unnamed_module;
  if (const int64_t entry = get(*module, fields.module_entry)) return reinterpret_cast<Module*>(entry);
  return throw_new(thread, kIllegalArgumentException, "{} is not valid", role);
}

// Why the module cannot be defined, or nothing. The lock is held.
std::string find_conflict(const Loader& loader, std::string_view name,
                          std::span<const std::string> packages) {
  const bool is_first_base = name == kBaseName && loader.kind == Loader::Kind::kBoot && !base_module_defined;
  if (is_first_base) return {};
  if (std::any_of(loader.modules.begin(), loader.modules.end(),
                  [&](const auto& other) { return other->name == name; })) {
    return fmt::format("Module {} is already defined", name);
  }
  for (const std::string& package : packages) {
    const Package* const other = loader.packages.find(package);
    if (other == nullptr) continue;
    const std::string owner = other->module->is_named()
                                  ? fmt::format("another module, {},", other->module->name)
                                  : "the unnamed module";
    return fmt::format("Package {} for module {} is already in {} defined to the class loader",
                       classfile::external_class_name(package), name, owner);
  }
  return {};
}

// Null, if everything is exported anyway.
Result<Package*> package_to_export(Thread& thread, Handle from, std::string_view package_name) {
  Module* const module = TRY(module_of(thread, from, "from_module"));
  if (!module->is_named() || module->is_open) return nullptr;
  std::unique_lock lock(loading_mutex());
  Package* const package = module->loader->packages.find(with_slashes(package_name));
  lock.unlock();
  if (package != nullptr && package->module == module) return package;
  return throw_new(thread, kIllegalArgumentException, "Package {} not found in from_module {}", package_name,
                   module->name);
}

}  // namespace

Module::Module(Loader& owner, std::string_view module_name)
    : id{++module_count},
      name(owner.group.copy(module_name)),
      loader(&owner),
      object(owner.group.new_root(Ref())),
      reads(owner.group) {}

Package::Package(Module& owner, std::string_view package_name)
    : name(owner.loader->group.copy(package_name)), module(&owner), exported_to(owner.loader->group) {}

Module& base_module() {
  if (base == nullptr) base = &add_module(boot_loader(), kBaseName);
  return *base;
}

bool is_base_module_defined() { return base_module_defined; }

Result<void> define_module(Thread& thread, Handle module, bool is_open, std::string_view version,
                           std::string_view location, std::span<const std::string> packages) {
  TRY(check_module_object(thread, module, "module"));
  if (!get(*module, fields.module_name))
    return throw_message(thread, kIllegalArgumentException, "Module name cannot be null");
  const std::string name = string_text(get(*module, fields.module_name));
  Loader& loader = loader_of(get(*module, fields.module_loader));
  const bool is_base = name == kBaseName && loader.kind == Loader::Kind::kBoot;
  std::vector<std::string> names;
  for (const std::string& package : packages) {
    names.push_back(with_slashes(package));
    if (!is_boot_or_platform(loader) && (names.back() == "java" || names.back().starts_with("java/"))) {
      return throw_new(thread, kIllegalArgumentException,
                       "Class loader (instance of): {} tried to define prohibited package name: {}",
                       class_of(loader.object()).external_name(), package);
    }
  }
  if (!is_builtin(loader)) TRY(retain_in_loader(thread, loader, module));

  std::unique_lock lock(loading_mutex());
  if (const std::string conflict = find_conflict(loader, name, names); !conflict.empty()) {
    lock.unlock();
    return throw_message(thread, kIllegalStateException, conflict);
  }
  Module& entry = is_base ? base_module() : add_module(loader, name);
  entry.is_open = is_open;
  entry.version = loader.group.copy(version);
  entry.location = loader.group.copy(location);
  store_root(entry.object, *module);
  set(*module, fields.module_entry, reinterpret_cast<int64_t>(&entry));
  for (const std::string& package : names) {
    if (loader.packages.find(package) == nullptr) loader.add_package(package, entry);
  }
  lock.unlock();

  if (is_base) {
    for_each_class([&](Class& type) { set(gc::load_root(type.mirror), fields.mirror_module, *module); });
    base_module_defined = true;
  }
  BROMO_LOG(kInfo, LogTag::kModuleLoad, "{} location: {}", name, location);
  return {};
}

Result<void> set_boot_unnamed_module(Thread& thread, Handle module) {
  TRY(check_module_object(thread, module, "module"));
  store_root(boot_loader().unnamed_module.object, *module);
  return {};
}

Result<void> add_reads(Thread& thread, Handle from, Handle to) {
  Module* const reader = TRY(module_of(thread, from, "from_module"));
  const Module* const target = to ? TRY(module_of(thread, to, "to_module")) : nullptr;
  const std::lock_guard lock(loading_mutex());
  if (target == nullptr) {
    reader->reads_all_unnamed = true;
  } else if (reader->is_named()) {
    insert(reader->reads, target->id);
  }
  return {};
}

Result<void> add_exports(Thread& thread, Handle from, std::string_view package_name, Handle to) {
  Package* const package = TRY(package_to_export(thread, from, package_name));
  const Module* const target = to ? TRY(module_of(thread, to, "to_module")) : nullptr;
  if (package == nullptr) return {};
  const std::lock_guard lock(loading_mutex());
  if (target == nullptr) {
    package->exported_to_all = true;
  } else {
    insert(package->exported_to, target->id);
  }
  return {};
}

Result<void> add_exports_to_unnamed(Thread& thread, Handle from, std::string_view package_name) {
  Package* const package = TRY(package_to_export(thread, from, package_name));
  const std::lock_guard lock(loading_mutex());
  if (package != nullptr) package->exported_to_unnamed = true;
  return {};
}

bool reads(const Module& from, const Module& to) {
  if (&from == &to || !from.is_named() || &to == &base_module()) return true;
  const std::lock_guard lock(loading_mutex());
  return (from.reads_all_unnamed && !to.is_named()) || contains(from.reads, to.id);
}

bool is_exported(const Package& package, const Module& to) {
  if (package.module == &to || !package.module->is_named() || package.module->is_open) return true;
  const std::lock_guard lock(loading_mutex());
  return package.exported_to_all || (package.exported_to_unnamed && !to.is_named()) ||
         contains(package.exported_to, to.id);
}

void purge_modules() {
  std::vector<ModuleId> dead;
  for_each_loader([&](const Loader& loader) {
    if (!loader.group.is_dead()) return;
    dead.push_back(loader.unnamed_module.id);
    for (const Module* module : loader.modules) dead.push_back(module->id);
  });
  std::sort(dead.begin(), dead.end());
  const auto is_dead = [&](ModuleId id) { return contains(dead, id); };
  for_each_loader([&](const Loader& loader) {
    for (Module* module : loader.modules) std::erase_if(module->reads, is_dead);
    for (Package* package : loader.packages) std::erase_if(package->exported_to, is_dead);
  });
}

std::vector<std::string> boot_packages() {
  const Loader& loader = boot_loader();
  const std::lock_guard lock(loading_mutex());
  std::vector<std::string> names;
  for (const Package* package : loader.packages) {
    if (!package->boot_location.empty() && !package->name.empty()) names.emplace_back(package->name);
  }
  return names;
}

std::string boot_package_location(std::string_view package_name) {
  const Loader& loader = boot_loader();
  const std::lock_guard lock(loading_mutex());
  const Package* const package = loader.packages.find(package_name);
  if (package == nullptr || package->boot_location.empty()) return {};
  return std::string(package->module->location.empty() ? package->boot_location : package->module->location);
}

}  // namespace bromo
