// Fields and methods by name: JVMS 5.4.3.2 to 5.4.3.4.

#include <algorithm>
#include <set>
#include <vector>

#include "classfile/descriptor.h"
#include "loading/access.h"
#include "loading/constraints.h"
#include "loading/dispatch_tables.h"
#include "loading/dynamic_linking.h"
#include "loading/link_errors.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/library.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

std::string method_text(const MemberReference& reference) {
  return classfile::external_method_name(reference.named->external_name(), reference.name,
                                         reference.descriptor);
}

Method* find_polymorphic(const Class& holder, std::string_view name) {
  if (&holder != library::classes.method_handle && &holder != library::classes.var_handle) return nullptr;
  const auto found = std::find_if(holder.methods.begin(), holder.methods.end(), [&](const Method& method) {
    return method.is_signature_polymorphic() && method.name() == name;
  });
  return found != holder.methods.end() ? &*found : nullptr;
}

std::string_view restriction(AccessFlags flags) {
  return flags.is_private() ? "private " : flags.is_protected() ? "protected " : "";
}

Result<void> impose_constraints(Thread& thread, const MemberReference& reference, const Class& holder,
                                std::string_view member) {
  const Class& accessor = *reference.accessor;
  const std::string_view clash = constrain_descriptor(reference.descriptor, *accessor.loader, *holder.loader);
  if (clash.empty()) return {};
  const std::string what =
      member == "method" ? "'" + method_text(reference) + "'" : fmt::format("\"{}\"", reference.name);
  return throw_new(thread, kLinkageError,
                   "loader constraint violation: when resolving {} {} the class loader {} of the current "
                   "class, {}, and the class "
                   "loader {} for the {}'s defining class, {}, have different Class objects for the type {} "
                   "used in the signature ({})",
                   member, what, describe_loader(*accessor.loader), accessor.name,
                   describe_loader(*holder.loader), member, holder.name, clash,
                   describe_origins(accessor, holder));
}

Result<void> check_method_access(Thread& thread, const MemberReference& reference, const Method& method) {
  if (reference.named->is_array() && reference.name == "clone") return {};
  const bool allowed =
      TRY(can_access_member(thread, *reference.accessor, *reference.named, *method.holder, method.flags));
  if (allowed) return {};
  return throw_new(thread, kIllegalAccessError, "class {} tried to access {}{}method '{}' ({})",
                   reference.accessor->external_name(), method.flags.is_abstract() ? "abstract " : "",
                   restriction(method.flags), method.external_name(),
                   describe_origins(*reference.accessor, *method.holder));
}

// Among default methods, the only one; else any.
Method* choose_from_interfaces(const Class& named, std::string_view name, std::string_view descriptor) {
  const std::vector<Method*> candidates = most_specific_methods(named, name, descriptor);
  const auto concrete = std::find_if(candidates.begin(), candidates.end(),
                                     [](const Method* method) { return !method->flags.is_abstract(); });
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates.front();
}

}  // namespace

Field* lookup_field(Class& named, std::string_view name, std::string_view descriptor) {
  std::vector<Class*> waiting;
  std::set<const Class*> searched;  // Else a lattice of interfaces would take exponential time.
  for (Class* holder = &named; holder != nullptr; holder = holder->super) {
    if (Field* const field = holder->find_field(name, descriptor)) return field;
    waiting.assign(holder->interfaces.rbegin(), holder->interfaces.rend());
    while (!waiting.empty()) {
      Class* const interface = waiting.back();
      waiting.pop_back();
      if (Field* const field = interface->find_field(name, descriptor)) return field;
      if (!interface->interfaces.empty() && searched.insert(interface).second)
        waiting.insert(waiting.end(), interface->interfaces.rbegin(), interface->interfaces.rend());
    }
  }
  return nullptr;
}

Method* lookup_method(Class& named, std::string_view name, std::string_view descriptor) {
  const uint32_t hash = classfile::member_hash(name, descriptor);
  for (const Class* holder = &named; holder != nullptr; holder = holder->super) {
    if (Method* const generic = find_polymorphic(*holder, name)) return generic;
    Method* const method = holder->find_method(hash, name, descriptor);
    if (method == nullptr) continue;
    // An interface has only the public instance methods of Object.
    if (holder == &named || !named.is_interface() ||
        (method->flags.is_public() && !method->flags.is_static()))
      return method;
  }
  return choose_from_interfaces(named, name, descriptor);
}

Result<Field*> resolve_field(Thread& thread, const MemberReference& reference) {
  Field* const field = lookup_field(*reference.named, reference.name, reference.descriptor);
  if (field == nullptr) {
    return throw_new(thread, kNoSuchFieldError, "Class {} does not have member field '{} {}'",
                     reference.named->external_name(), classfile::external_type_name(reference.descriptor),
                     reference.name);
  }
  if (reference.accessor == nullptr) return field;
  const bool allowed =
      TRY(can_access_member(thread, *reference.accessor, *reference.named, *field->holder, field->flags));
  if (!allowed) {
    return throw_new(thread, kIllegalAccessError, "class {} tried to access {}field {}.{} ({})",
                     reference.accessor->external_name(), restriction(field->flags),
                     field->holder->external_name(), field->name(),
                     describe_origins(*reference.accessor, *field->holder));
  }
  TRY(impose_constraints(thread, reference, *field->holder, "field"));
  return field;
}

Result<void> check_invoke_kind(Thread& thread, const Method& method, InvokeKind kind) {
  if (method.flags.is_static() == (kind == InvokeKind::kStatic)) return {};
  const std::string_view expectation = kind == InvokeKind::kStatic    ? "Expected static method"
                                       : kind == InvokeKind::kVirtual ? "Expecting non-static method"
                                                                      : "Expected instance not static method";
  return throw_new(thread, kIncompatibleClassChangeError, "{} '{}'", expectation, method.external_name());
}

Result<Method*> resolve_method(Thread& thread, const MemberReference& reference, InvokeKind kind,
                               bool interface_reference) {
  Class& named = *reference.named;
  if (named.is_interface() != interface_reference) {
    return throw_new(thread, kIncompatibleClassChangeError, "Found {} {}, but {} was expected",
                     interface_reference ? "class" : "interface", named.external_name(),
                     interface_reference ? "interface" : "class");
  }
  Method* method = lookup_method(named, reference.name, reference.descriptor);
  if (method == nullptr || (method->holder != &named && method->is_constructor())) {
    return throw_new(thread, kNoSuchMethodError, "'{}'", method_text(reference));
  }
  if (reference.accessor != nullptr) TRY(check_method_access(thread, reference, *method));
  if (method->is_signature_polymorphic()) {
    if (Method* const intrinsic = find_handle_intrinsic(*method, reference.descriptor)) method = intrinsic;
  } else if (reference.accessor != nullptr) {
    TRY(impose_constraints(thread, reference, *method->holder, "method"));
  }
  TRY(check_invoke_kind(thread, *method, kind));
  return method;
}

Result<Method*> select_special(Thread& thread, const MemberReference& reference, Method& resolved) {
  Method* selected = &resolved;
  Class* start = reference.named;
  const Class* const caller = reference.accessor;
  if (caller != nullptr && caller != start && !start->is_interface() && !resolved.is_constructor() &&
      caller->is_subtype_of(*start)) {
    start = caller->super;
    selected = lookup_method(*start, reference.name, reference.descriptor);
    TRY(check_invoke_kind(thread, *selected, InvokeKind::kSpecial));
  }
  if (selected->holder->is_interface() && selected->holder != start) {
    const std::vector<Method*> candidates =
        most_specific_methods(*start, reference.name, reference.descriptor);
    if (std::count_if(candidates.begin(), candidates.end(),
                      [](const Method* method) { return !method->flags.is_abstract(); }) > 1) {
      return throw_selection_error(thread, *start, *selected);
    }
  }
  if (selected->flags.is_abstract())
    return throw_new(thread, kAbstractMethodError, "'{}'", selected->external_name());
  return selected;
}

}  // namespace bromo
