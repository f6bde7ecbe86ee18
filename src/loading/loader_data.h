#pragma once

// What the VM keeps for each class loader. Private to loading/.

#include <tsl/robin_set.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "loading/modules.h"
#include "model/arena_containers.h"
#include "support/function_ref.h"

namespace bromo {

// Guards the tables of all loaders, modules and constraints. Nobody reaches a safepoint while holding it, so
// a stopped world need not take it.
std::mutex& loading_mutex();

// Classes that are unloaded together: those of one loader, or one weak hidden class with its arrays.
struct ClassGroup : MetadataArena {
  using MetadataArena::MetadataArena;
  static ClassGroup& of(const Class& type) { return *static_cast<ClassGroup*>(type.arena); }

  const Ref* anchor = nullptr;  // The root slot of the loader or hidden class. The group dies with it.
  ArenaVector<Class*> classes{*this};

  bool is_dead() const { return unloadable() && !*anchor; }
};

// Classes or packages, by their names.
template <typename T>
class NameTable {
 public:
  // An empty robin_set would point outside the arena.
  explicit NameTable(MetadataArena& arena) : entries_(kFirstBuckets, arena) {}

  T* find(std::string_view name) const {
    const auto found = entries_.find(name);
    return found != entries_.end() ? *found : nullptr;
  }
  T& add(T& entry) { return **entries_.insert(&entry).first; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  static constexpr size_t kFirstBuckets = 8;

  static std::string_view key(std::string_view name) { return name; }
  static std::string_view key(const T* entry) { return entry->name; }
  struct Hash {
    size_t operator()(const auto& one) const { return std::hash<std::string_view>()(key(one)); }
  };
  struct SameName {
    using is_transparent = void;
    bool operator()(const auto& one, const auto& other) const { return key(one) == key(other); }
  };

  tsl::robin_set<T*, Hash, SameName, ArenaAllocator<T*>, true> entries_;
};

// Its tables are guarded by loading_mutex(). A built-in loader lies in metadata itself.
class Loader {
 public:
  enum class Kind : uint8_t { kBoot, kPlatform, kApplication, kCustom };

  Loader(Kind loader_kind, Ref object);

  Package& add_package(std::string_view name, Module& module);
  Ref object() const;

  const Kind kind;
  ClassGroup group;
  Module unnamed_module{*this, ""};
  ArenaVector<Module*> modules{group};
  NameTable<Class> classes{group};  // Defined or initiated.
  NameTable<Package> packages{group};
};

// What can be unloaded, under loading_mutex().
struct UnloadableOwners {
  std::vector<std::unique_ptr<Loader>> loaders;
  std::vector<std::unique_ptr<ClassGroup>> hidden_groups;
};
UnloadableOwners& unloadable_owners();

// The caller of both holds loading_mutex(). A built-in loader is null until the library has made it.
Loader* builtin_loader(Loader::Kind kind);
void for_each_loader(FunctionRef<void(Loader&)> visit);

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
