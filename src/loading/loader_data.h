#pragma once

// What the VM keeps for each class loader. Private to loading/.

#include <tsl/robin_map.h>

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "loading/modules.h"
#include "model/metadata_arena.h"

namespace bromo {

// Guards the tables of all loaders, modules and constraints. Nobody reaches a safepoint while holding it, so
// a stopped world need not take it.
std::mutex& loading_mutex();

// Classes that are unloaded together: those of one loader, or one weak hidden class with its arrays.
struct ClassGroup : MetadataArena {
  using MetadataArena::MetadataArena;
  static ClassGroup& of(const Class& type) { return *static_cast<ClassGroup*>(type.arena); }

  const Ref* anchor = nullptr;  // The root slot of the loader or hidden class. The group dies with it.
  std::vector<Class*> classes;

  bool is_dead() const { return unloadable() && !*anchor; }
};

class Loader {
 public:
  enum class Kind : uint8_t { kBoot, kPlatform, kApplication, kCustom };

  Loader(Kind loader_kind, Ref object);

  // All three want loading_mutex() held.
  Class* find(std::string_view name) const;
  Package* find_package(std::string_view name) const;
  Package& add_package(std::string_view name, Module& module);

  Ref object() const;

  const Kind kind;
  ClassGroup group;
  Module unnamed_module;
  std::vector<std::unique_ptr<Module>> modules;
  tsl::robin_map<std::string_view, Class*> classes;  // Defined or initiated.
  tsl::robin_map<std::string_view, std::unique_ptr<Package>> packages;
};

// Everything that holds classes, under loading_mutex().
struct ClassOwners {
  std::vector<std::unique_ptr<Loader>> loaders;
  std::vector<std::unique_ptr<ClassGroup>> hidden_groups;
};
ClassOwners& class_owners();

ModuleId new_module_id();

// The package of a class that `loader` defines, made if need be.
Package& package_for(Loader& loader, std::string_view class_name);
Module& base_module();
bool is_base_module_defined();
// Forgets the modules of dead loaders, before they are freed. The world is stopped.
void purge_modules();

// Keeps `object` alive for as long as the loader is.
Result<void> retain_in_loader(Thread& thread, Loader& loader, Handle object);

// Enters a class under its name, unless that breaks a loader constraint. Returns the class that stands there
// afterwards, which is another if the name was taken.
Result<Class*> record_class(Thread& thread, Loader& loader, Class& type);

// What a loader that is not parallel capable must be locked by while it loads; else null.
Handle loading_lock(Thread& thread, const Loader& loader);

}  // namespace bromo
