#include "loading/access.h"

#include <algorithm>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "loading/link_errors.h"
#include "loading/modules.h"
#include "loading/resolution.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

std::string describe_module(Thread& thread, const Module& module) {
  if (module.is_named()) return fmt::format("module {}", module.name);
  return fmt::format("unnamed module @{:#x}", *module.object ? identity_hash(thread, *module.object) : 0);
}

bool lists_as_member(const Class& host, const Class& member) {
  if (host.file == nullptr || !same_package(host, member)) return false;
  const auto members = host.file->nest_members();
  return std::any_of(members.begin(), members.end(),
                     [&](uint16_t index) { return host.file->class_name(index) == member.name; });
}

}  // namespace

bool can_access_class(const Package& accessor, const Class& target) {
  const Class& element = target.innermost_element();
  if (element.package == &accessor || element.is_primitive()) return true;
  return element.flags.is_public() && reads(*accessor.module, *element.package->module) &&
         is_exported(*element.package, *accessor.module);
}

Result<void> check_class_access(Thread& thread, const Class& accessor, const Class& target) {
  if (can_access_class(accessor, target)) return {};
  const Class& element = target.innermost_element();
  if (!element.flags.is_public()) {
    return throw_new(thread, kIllegalAccessError, "failed to access class {} from class {} ({})",
                     element.external_name(), accessor.external_name(), describe_origins(element, accessor));
  }
  const std::string from = describe_module(thread, *accessor.package->module);
  const std::string to = describe_module(thread, *element.package->module);
  const std::string reason = reads(*accessor.package->module, *element.package->module)
                                 ? fmt::format("{} does not export {} to {}", to,
                                               classfile::external_class_name(element.package->name), from)
                                 : fmt::format("{} does not read {}", from, to);
  return throw_new(thread, kIllegalAccessError, "class {} (in {}) cannot access class {} (in {}) because {}",
                   accessor.external_name(), from, element.external_name(), to, reason);
}

Result<bool> can_access_member(Thread& thread, Class& accessor, const Class& named, Class& holder,
                               AccessFlags flags) {
  if (flags.is_public() || &accessor == &holder) return true;
  if (flags.is_private()) {
    if (!same_package(accessor, holder)) return false;
    const Class* const own_host = TRY(nest_host_of(thread, accessor));
    const Class* const other_host = TRY(nest_host_of(thread, holder));
    return own_host == other_host;
  }
  if (same_package(accessor, holder)) return true;
  return flags.is_protected() && !accessor.is_interface() && accessor.is_subtype_of(holder) &&
         (flags.is_static() || named.is_subtype_of(accessor) || accessor.is_subtype_of(named));
}

Result<Class*> nest_host_of(Thread& thread, Class& type) {
  if (Class* const known = type.nest_host.load(std::memory_order_acquire)) return known;
  Class* host = &type;
  if (type.file != nullptr && !type.is_hidden && type.file->nest_host_index() != 0) {
    Result<Class*> claimed = resolve_class(thread, *type.constants, type.file->nest_host_index());
    if (claimed.ok()) {
      if (lists_as_member(*claimed.value(), type)) host = claimed.value();
    } else if (exception_is(thread, {"java/lang/VirtualMachineError"})) {
      return Thrown{};
    } else {
      thread.pending_exception = Ref();
    }
  }
  Class* winner = nullptr;
  return type.nest_host.compare_exchange_strong(winner, host) ? host : winner;
}

}  // namespace bromo
