#include "loading/dispatch_tables.h"

#include <algorithm>
#include <bit>

#include "classfile/descriptor.h"
#include "loading/constraints.h"
#include "loading/link_errors.h"
#include "loading/loader.h"
#include "model/metadata_arena.h"
#include "runtime/exceptions.h"
#include "runtime/services.h"

namespace bromo {
namespace {

using classfile::MethodInfo;
using classfile::VmAnnotation;

bool is_virtual(const MethodInfo& info) {
  return !info.flags.is_static() && !info.flags.is_private() && info.name()[0] != '<';
}

// A class file's virtual methods by name and descriptor.
class VirtualMethods {
 public:
  explicit VirtualMethods(std::span<const MethodInfo> methods)
      : table_(std::bit_ceil(2 * methods.size() + 1)) {
    for (const MethodInfo& info : methods) {
      if (is_virtual(info)) *probe(info) = &info;
    }
  }

  const MethodInfo* matching(const MethodInfo& other) { return *probe(other); }

 private:
  const MethodInfo** probe(const MethodInfo& wanted) {
    for (size_t index = wanted.hash;; ++index) {
      const MethodInfo*& found = table_[index & (table_.size() - 1)];
      if (found == nullptr || (found->hash == wanted.hash && found->name() == wanted.name() &&
                               found->descriptor() == wanted.descriptor())) {
        return &found;
      }
    }
  }

  std::vector<const MethodInfo*> table_;
};

bool is_open_to(const Method& method, const Package& package) {
  return !method.flags.is_package_private() || method.holder->package == &package;
}

// Overriding is transitive, so any method that has stood in the slot will do.
bool can_override_slot(const Class* super, size_t slot, const Package& package) {
  for (; super != nullptr && slot < super->vtable_length; super = super->super) {
    if (is_open_to(*super->vtable()[slot], package)) return true;
  }
  return false;
}

void apply_annotations(Method& method) {
  const classfile::VmAnnotations annotations = method.info->vm_annotations;
  method.is_caller_sensitive = annotations.has(VmAnnotation::kCallerSensitive);
  method.is_hidden = annotations.has(VmAnnotation::kHidden);
  method.force_inline = annotations.has(VmAnnotation::kForceInline);
  method.dont_inline = annotations.has(VmAnnotation::kDontInline);
  method.is_intrinsic_candidate = annotations.has(VmAnnotation::kIntrinsicCandidate);
  method.is_lambda_form = annotations.has(VmAnnotation::kLambdaFormCompiled);
  method.has_reserved_stack = annotations.has(VmAnnotation::kReservedStackAccess);
  method.changes_current_thread = annotations.has(VmAnnotation::kChangesCurrentThread);
  method.is_scoped = annotations.has(VmAnnotation::kScoped);
}

void describe_method(Method& method, Class& holder, const MethodInfo& info) {
  method.holder = &holder;
  method.info = &info;
  method.flags = info.flags;
  method.argument_slots = info.argument_slots;
  method.return_type = info.return_type;
}

// An abstract stand-in for a selection that fails; calling it throws the right error.
Method* failed_selection(Class& type, Method& interface_method) {
  if (interface_method.flags.is_abstract()) return &interface_method;
  Method& method = *type.arena->make<Method>();
  describe_method(method, *interface_method.holder, *interface_method.info);
  method.flags.bits |= AccessFlags::kAbstract;
  method.entry = generated_code.default_entry(method);
  return &method;
}

Method* select_for_interface(Class& type, Method& interface_method) {
  if (Method* const method = find_implementation(type, interface_method)) {
    return method->flags.is_public() ? method : failed_selection(type, interface_method);
  }
  std::vector<Method*> candidates =
      most_specific_methods(type, interface_method.name(), interface_method.descriptor());
  std::erase_if(candidates, [](const Method* method) { return method->flags.is_abstract(); });
  return candidates.size() == 1 ? candidates.front() : failed_selection(type, interface_method);
}

Result<void> constrain_override(Thread& thread, const Class& type, const Method& selected,
                                const Method& overridden) {
  Loader& own = *selected.holder->loader;
  Loader& other = *overridden.holder->loader;
  if (&own == &other) return {};
  const std::string_view clash = constrain_descriptor(selected.descriptor(), own, other);
  if (clash.empty()) return {};
  return throw_new(
      thread, kLinkageError,
      "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} "
      "of "
      "the selected method's type {} and the class loader {} for its super type {} have different Class "
      "objects for the type {} used in the signature ({})",
      type.external_name(), selected.external_name(), describe_loader(own), selected.holder->external_name(),
      describe_loader(other), overridden.holder->external_name(), classfile::external_class_name(clash),
      describe_origins(*selected.holder, *overridden.holder));
}

Result<Displacement> make_interface_table(Thread& thread, Class& type, Class& interface,
                                          VirtualMethods& own) {
  const SupertypeSlot* const inherited_slot = type.super->find_supertype(interface);
  Method* const* const inherited =
      inherited_slot != nullptr ? at_displacement<Method*>(inherited_slot->methods) : nullptr;
  std::vector<Method*> table;
  for (Method& method : interface.methods) {
    if (method.dispatch != Dispatch::kInterface) continue;
    Method* const before = inherited != nullptr ? inherited[table.size()] : nullptr;
    // Only a new interface can bring a better default method.
    const bool unchanged = before != nullptr && own.matching(*method.info) == nullptr &&
                           (type.interfaces.empty() || !before->holder->is_interface());
    table.push_back(unchanged ? before : select_for_interface(type, method));
    if (table.back() != before) TRY(constrain_override(thread, type, *table.back(), method));
  }
  if (inherited != nullptr && std::equal(table.begin(), table.end(), inherited))
    return inherited_slot->methods;
  return displacement_of(type.arena->copy<Method*>(table).data());
}

}  // namespace

Result<VtablePlan> plan_vtable(Thread& thread, const classfile::ClassFile& file, const Class* super,
                               const Package& package) {
  const std::span<const MethodInfo> methods = file.methods();
  const std::span<Method*> inherited =
      super != nullptr && !file.flags().is_interface() ? super->vtable() : std::span<Method*>();
  VtablePlan plan{std::vector(inherited.size(), VtablePlan::kInherited),
                  std::vector(methods.size(), VtablePlan::kInherited)};

  VirtualMethods own(methods);
  for (uint32_t slot = 0; slot < inherited.size(); ++slot) {
    const Method& overridden = *inherited[slot];
    const MethodInfo* const info = own.matching(*overridden.info);
    if (info == nullptr || !can_override_slot(super, slot, package)) continue;
    if (overridden.flags.is_final() && is_open_to(overridden, package)) {
      return throw_new(thread, kIncompatibleClassChangeError, "class {} overrides final method {}.{}{}",
                       classfile::external_class_name(file.name()), overridden.holder->external_name(),
                       info->name(), info->descriptor());
    }
    const auto index = static_cast<uint32_t>(info - methods.data());
    plan.slots[slot] = index;
    // A package-private method may not share a slot that other packages can override.
    if (!info->flags.is_package_private() || overridden.flags.is_package_private())
      plan.dispatch_indices[index] = slot;
  }

  uint32_t interface_index = 0;
  for (uint32_t index = 0; index < methods.size(); ++index) {
    if (!is_virtual(methods[index]) || plan.dispatch_indices[index] != VtablePlan::kInherited) continue;
    if (file.flags().is_interface()) {
      plan.dispatch_indices[index] = interface_index++;
    } else if (!file.flags().is_final()) {
      plan.dispatch_indices[index] = static_cast<uint32_t>(plan.slots.size());
      plan.slots.push_back(index);
    }
  }
  return plan;
}

void make_methods(Class& type, const VtablePlan& plan) {
  const std::span<const MethodInfo> infos = type.file->methods();
  type.methods = type.arena->make_array<Method>(infos.size());
  for (size_t index = 0; index < infos.size(); ++index) {
    Method& method = *new (&type.methods[index]) Method();
    describe_method(method, type, infos[index]);
    if (type.is_privileged) apply_annotations(method);
    if (type.is_hidden) method.is_hidden = true;
    if (plan.dispatch_indices[index] != VtablePlan::kInherited && !method.flags.is_final() &&
        !type.flags.is_final()) {
      method.dispatch = type.is_interface() ? Dispatch::kInterface : Dispatch::kVirtual;
      method.dispatch_index = plan.dispatch_indices[index];
    }
    if (type.is_interface() && !method.flags.is_static() && !method.flags.is_abstract())
      type.has_default_methods = true;
    method.entry.store(generated_code.default_entry(method), std::memory_order_relaxed);
  }
  for (size_t slot = 0; slot < plan.slots.size(); ++slot) {
    type.vtable()[slot] = plan.slots[slot] == VtablePlan::kInherited ? type.super->vtable()[slot]
                                                                     : &type.methods[plan.slots[slot]];
  }
}

Result<void> link_dispatch_tables(Thread& thread, Class& type) {
  if (type.is_interface() || type.super == nullptr) return {};
  for (size_t slot = 0; slot < type.super->vtable_length; ++slot) {
    const Method& selected = *type.vtable()[slot];
    if (selected.holder == &type)
      TRY(constrain_override(thread, type, selected, *type.super->vtable()[slot]));
  }
  VirtualMethods own(type.file->methods());
  for (SupertypeSlot& slot : type.supertype_table()) {
    if (slot.type == ClassId{} || !class_at(slot.type).is_interface()) continue;
    // Threads that race here store tables with equal contents.
    const Displacement table = TRY(make_interface_table(thread, type, class_at(slot.type), own));
    std::atomic_ref(slot.methods).store(table, std::memory_order_release);
  }
  return {};
}

Method* find_implementation(const Class& type, const Method& interface_method) {
  const MethodInfo& wanted = *interface_method.info;
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    Method* const method = holder->find_method(wanted.hash, wanted.name(), wanted.descriptor());
    if (method != nullptr && is_virtual(*method->info)) return method;
  }
  return nullptr;
}

std::vector<Method*> most_specific_methods(const Class& type, std::string_view name,
                                           std::string_view descriptor) {
  const uint32_t hash = classfile::member_hash(name, descriptor);
  std::vector<Method*> best;
  for (const SupertypeSlot& slot : type.supertype_table()) {
    if (slot.type == ClassId{} || !class_at(slot.type).is_interface()) continue;
    const Class& interface = class_at(slot.type);
    Method* const method = interface.find_method(hash, name, descriptor);
    if (method == nullptr || method->dispatch != Dispatch::kInterface) continue;
    if (std::any_of(best.begin(), best.end(),
                    [&](const Method* other) { return other->holder->is_subtype_of(interface); }))
      continue;
    std::erase_if(best, [&](const Method* other) { return interface.is_subtype_of(*other->holder); });
    best.push_back(method);
  }
  return best;
}

}  // namespace bromo
