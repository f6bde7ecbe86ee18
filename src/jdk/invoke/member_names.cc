#include "jdk/invoke/member_names.h"

#include <string>

#include "classfile/class_file.h"
#include "jdk/reflect/members.h"
#include "loading/library_objects.h"
#include "loading/linking.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

using classfile::ReferenceKind;
using library::classes;
using library::fields;

ReferenceKind reference_kind_of(Ref member) {
  return static_cast<ReferenceKind>(
      get(member, fields.member_name_flags) >> member_flags::kReferenceKindShift & 15);
}

int32_t flags_for(ReferenceKind kind) {
  return static_cast<int32_t>(kind) << member_flags::kReferenceKindShift;
}

void append_descriptor(std::string& text, Ref mirror) {
  const Class& type = mirrored_class(mirror);
  if (type.is_array()) {
    text += type.name;
    return;
  }
  text += descriptor_letter(type.value_type);
  if (!type.is_primitive()) text.append(type.name).push_back(';');
}

// `type` is a Class, a MethodType or already a descriptor.
std::string descriptor_of(Ref type) {
  if (&class_of(type) == classes.string) return string_text(type);
  std::string text;
  if (&class_of(type) == classes.method_type) {
    const Ref parameters = get(type, fields.method_type_parameter_types);
    text += '(';
    for (int32_t i = 0; i < array_length(parameters); ++i)
      append_descriptor(text, gc::load_element(parameters, i));
    text += ')';
    type = get(type, fields.method_type_return_type);
  }
  append_descriptor(text, type);
  return text;
}

void bind_field(Thread& thread, Handle member, Field& field, bool is_setter) {
  const ReferenceKind getter = field.flags.is_static() ? ReferenceKind::kGetStatic : ReferenceKind::kGetField;
  const ReferenceKind setter = field.flags.is_static() ? ReferenceKind::kPutStatic : ReferenceKind::kPutField;
  const Handle holder = mirror_of(thread, *field.holder);
  set(*member, fields.member_name_holder, *holder);
  set(*member, fields.member_name_field, displacement_of(&field));
  set(*member, fields.member_name_flags,
      field.flags.bits | member_flags::kField | flags_for(is_setter ? setter : getter) |
          (field.is_trusted_final() ? member_flags::kTrustedFinal : 0));
}

// The library picks a linkTo method by the reference kind, so it gets the cheapest that is right.
ReferenceKind cheapest_call(const Method& method, const Class& named, bool is_special) {
  if (method.flags.is_static()) return ReferenceKind::kInvokeStatic;
  if (is_special || method.dispatch == Dispatch::kDirect) return ReferenceKind::kInvokeSpecial;
  return named.is_interface() && method.holder->is_interface() ? ReferenceKind::kInvokeInterface
                                                               : ReferenceKind::kInvokeVirtual;
}

Result<void> bind_method(Thread& thread, Handle member, Method& method, Class& named, bool is_special) {
  const ReferenceKind kind = cheapest_call(method, named, is_special);
  // A virtual call belongs to a class, even if the class has the method from an interface.
  const bool is_inherited = kind == ReferenceKind::kInvokeVirtual && method.holder->is_interface();
  TRY(set_made(member, fields.member_name_method, new_resolved_method(thread, method)));
  TRY(set_made(member, fields.member_name_holder, mirror_of(thread, is_inherited ? named : *method.holder)));
  set(*member, fields.member_name_flags,
      method.flags.bits | flags_for(kind) |
          (method.is_constructor() ? member_flags::kConstructor : member_flags::kMethod) |
          (method.is_caller_sensitive ? member_flags::kCallerSensitive : 0));
  return {};
}

InvokeKind invoke_kind_of(ReferenceKind kind) {
  switch (kind) {
    case ReferenceKind::kInvokeStatic:
      return InvokeKind::kStatic;
    case ReferenceKind::kInvokeVirtual:
      return InvokeKind::kVirtual;
    case ReferenceKind::kInvokeInterface:
      return InvokeKind::kInterface;
    default:
      return InvokeKind::kSpecial;
  }
}

// The library links these itself, since each call site needs an appendix.
bool needs_adapter(const Method& method) {
  return method.is_signature_polymorphic() && method.handle_intrinsic == HandleIntrinsic::kNone;
}

Result<void> resolve_as_method(Thread& thread, Handle member, const MemberReference& reference) {
  const InvokeKind kind = invoke_kind_of(reference_kind_of(*member));
  Method* method = TRY(resolve_method(thread, reference, kind, reference.named->is_interface()));
  if (needs_adapter(*method) || method->is_class_initializer()) {
    return throw_new(thread, kNoSuchMethodError, "method resolution failed");
  }
  if (kind == InvokeKind::kSpecial && reference.accessor != nullptr) {
    method = TRY(select_special(thread, reference, *method));
  }
  if (method->is_constructor() && method->holder != reference.named) {
    return throw_message(thread, kNoSuchMethodError, method->external_name());
  }
  return bind_method(thread, member, *method, *reference.named, kind == InvokeKind::kSpecial);
}

}  // namespace

Result<Handle> new_resolved_method(Thread& thread, Method& method) {
  const Handle resolved = TRY(new_blank_instance(thread, *classes.resolved_method));
  TRY(set_made(resolved, fields.resolved_method_holder, mirror_of(thread, *method.holder)));
  set(*resolved, fields.resolved_method_target, displacement_of(&method));
  return resolved;
}

Method& resolved_method_target(Ref resolved_method) {
  return *at_displacement<Method>(get(resolved_method, fields.resolved_method_target));
}

Result<void> initialize_member_name(Thread& thread, Handle member, Handle reflected) {
  if (&class_of(*reflected) == classes.field) {
    bind_field(thread, member, reflected_field(*reflected), /*is_setter=*/false);
    return {};
  }
  Method& method = reflected_method(*reflected);
  if (method.is_signature_polymorphic()) return {};
  TRY(link_class(thread, *method.holder));
  return bind_method(thread, member, method, *method.holder, /*is_special=*/false);
}

Result<void> resolve_member_name(Thread& thread, Handle member, Class* caller) {
  if (method_of_member_name(*member) != nullptr) return {};
  const Ref holder = get(*member, fields.member_name_holder);
  const Ref name_string = get(*member, fields.member_name_name);
  const Ref type = get(*member, fields.member_name_type);
  if (!holder || !name_string || !type)
    return throw_new(thread, kIllegalArgumentException, "nothing to resolve");

  const std::string name = string_text(name_string);
  const std::string descriptor = descriptor_of(type);
  const bool is_field = (get(*member, fields.member_name_flags) & member_flags::kField) != 0;
  Class* named = &mirrored_class(holder);
  if (named->is_primitive()) {
    return is_field ? throw_new(thread, kNoSuchFieldError, "field resolution failed")
                    : throw_new(thread, kNoSuchMethodError, "method resolution failed");
  }
  if (named->is_array()) named = classes.object;
  TRY(link_class(thread, *named));
  if (!is_field) return resolve_as_method(thread, member, {caller, named, name, descriptor});

  // The library checks access to a field, and that its holder means the same class by its type.
  Field* field = TRY(resolve_field(thread, {nullptr, named, name, descriptor}));
  bind_field(thread, member, *field, reference_kind_of(*member) >= ReferenceKind::kPutField);
  return {};
}

Result<void> expand_member_name(Thread& thread, Handle member) {
  const auto expand = [&](const auto& target) -> Result<void> {
    if (!get(*member, fields.member_name_holder)) {
      TRY(set_made(member, fields.member_name_holder, mirror_of(thread, *target.holder)));
    }
    if (!get(*member, fields.member_name_name)) {
      TRY(set_made(member, fields.member_name_name, intern_string(thread, target.name())));
    }
    if (!get(*member, fields.member_name_type)) {
      TRY(set_made(member, fields.member_name_type, new_string(thread, target.descriptor())));
    }
    return {};
  };
  if (const Method* method = method_of_member_name(*member)) return expand(*method);
  if (const Field* field = field_of_member_name(*member)) return expand(*field);
  return throw_new(thread, kInternalError, "nothing to expand");
}

Field* field_of_member_name(Ref member) {
  const Displacement field = get(member, fields.member_name_field);
  return field != 0 ? at_displacement<Field>(field) : nullptr;
}

Method* method_of_member_name(Ref member) {
  const Ref resolved = get(member, fields.member_name_method);
  return resolved ? &resolved_method_target(resolved) : nullptr;
}

bool member_name_dispatches(Ref member) {
  const ReferenceKind kind = reference_kind_of(member);
  return kind == ReferenceKind::kInvokeVirtual || kind == ReferenceKind::kInvokeInterface;
}

}  // namespace bromo
