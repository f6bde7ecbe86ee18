#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/arena_containers.h"
#include "model/class.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Names are never reused, unlike addresses, so a module can name another that has since been unloaded.
enum class ModuleId : uint64_t {};

// In its loader's arena. What can change is guarded by the loading mutex.
struct Module {
  Module(Loader& owner, std::string_view module_name);

  ModuleId id;
  std::string_view name;  // Empty if unnamed.
  std::string_view version;
  std::string_view location;
  Loader* loader;
  Ref* object;  // A root slot for the java.lang.Module.
  bool is_open = false;
  bool reads_all_unnamed = false;
  ArenaVector<ModuleId> reads;

  bool is_named() const { return !name.empty(); }
};

// A run-time package: one name in one loader.
struct Package {
  Package(Module& owner, std::string_view package_name);

  std::string_view name;  // With slashes.
  Module* module;
  bool exported_to_all = false;
  bool exported_to_unnamed = false;
  ArenaVector<ModuleId> exported_to;
  std::string_view boot_location;  // Where the boot loader found its first class; empty until then.
  std::atomic<Ref*> protection_domain = nullptr;  // Of its classes in the run-time image; null until needed.
};

// The JVM_* module calls, with their argument checks. Package names have dots or slashes.
Result<void> define_module(Thread& thread, Handle module, bool is_open, std::string_view version,
                           std::string_view location, std::span<const std::string> packages);
Result<void> set_boot_unnamed_module(Thread& thread, Handle module);
// A null `to` is every unnamed module.
Result<void> add_reads(Thread& thread, Handle from, Handle to);
// A null `to` is every module.
Result<void> add_exports(Thread& thread, Handle from, std::string_view package, Handle to);
Result<void> add_exports_to_unnamed(Thread& thread, Handle from, std::string_view package);

bool reads(const Module& from, const Module& to);
bool is_exported(const Package& package, const Module& to);

// The packages in which the boot loader has defined a class, and where it found one of them (empty if not).
std::vector<std::string> boot_packages();
std::string boot_package_location(std::string_view package);

}  // namespace bromo
