// The run-time constant pool: what each instruction needs of the constant that it names.

#include "loading/resolution.h"

#include <cstring>

#include "classfile/bytecodes.h"
#include "loading/access.h"
#include "loading/dynamic_linking.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/resolution_failures.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"
#include "runtime/exceptions.h"
#include "runtime/metadata_roots.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

using classfile::ConstantTag;
using classfile::Opcode;

// Lets instructions of one more kind use a resolved entry without asking.
ConstantEntry allow(ConstantEntry& entry, uint32_t bits) {
  std::atomic_ref(entry.detail).fetch_or(bits);
  return entry.load();
}

ConstantEntry primitive_cell(const ConstantPool& pool, uint64_t bits) {
  auto* const cell = pool.holder->arena->make<uint64_t>();
  *cell = bits;
  return {displacement_of(cell), 0};
}

Result<ConstantEntry> object_cell(Thread& thread, const ConstantPool& pool, Result<Handle> made) {
  const Handle object = TRY(made);
  const Ref* const cell = TRY(new_class_root(thread, *pool.holder, object));
  return ConstantEntry{displacement_of(cell), 0};
}

Result<ConstantEntry> resolve_class_constant(Thread& thread, ConstantPool& pool, uint16_t index) {
  Class* type = pool.holder;  // A hidden class can be found in no other way.
  if (index != pool.file->this_class_index()) {
    type = TRY(load_class(thread, *pool.holder->loader, pool.file->class_name(index)));
    TRY(check_class_access(thread, *pool.holder, *type));
  }
  return ConstantEntry{displacement_of(type->mirror), static_cast<uint32_t>(type->id())};
}

Result<ConstantEntry> resolve_loadable(Thread& thread, ConstantPool& pool, uint16_t index) {
  const classfile::ClassFile& file = *pool.file;
  switch (file.tag(index)) {
    case ConstantTag::kInteger:
    case ConstantTag::kFloat:
      return primitive_cell(pool, file.bits32(index));
    case ConstantTag::kLong:
    case ConstantTag::kDouble:
      return primitive_cell(pool, file.bits64(index));
    case ConstantTag::kClass:
      return resolve_class_constant(thread, pool, index);
    case ConstantTag::kString:
      return object_cell(thread, pool, intern_string(thread, file.string_value(index)));
    case ConstantTag::kMethodType:
      return object_cell(thread, pool, make_method_type(thread, pool.holder, file.method_type(index)));
    case ConstantTag::kMethodHandle:
      return object_cell(thread, pool, make_method_handle(thread, pool, index));
    case ConstantTag::kDynamic: {
      const JavaValue value = TRY(compute_dynamic_constant(thread, pool, index));
      if (value.type() == ValueType::kReference) return object_cell(thread, pool, value.as_object());
      return primitive_cell(pool, value.to_slot());
    }
    default:
      return throw_new(thread, kVerifyError, "Constant {} of {} cannot be loaded", index,
                       pool.holder->external_name());
  }
}

Result<MemberReference> member_reference(Thread& thread, ConstantPool& pool, uint16_t index) {
  const classfile::MemberRef member = pool.file->member_ref(index);
  Class* const named = TRY(resolve_class(thread, pool, member.class_index));
  return MemberReference{pool.holder, named, member.name, member.descriptor};
}

Result<ConstantEntry> resolve_new(Thread& thread, ConstantPool& pool, uint16_t index) {
  Class* const type = TRY(resolve_class(thread, pool, index));
  if (type->flags.is_abstract() || type->is_interface())
    return throw_message(thread, kInstantiationError, type->external_name());
  if (type->kind == ObjectKind::kMirror)
    return throw_message(thread, kIllegalAccessError, type->external_name());
  TRY(initialize_class(thread, *type));
  return allow(pool.entries[index],
               type->is_initialized() && !type->has_finalizer ? ConstantEntry::kInstantiable : 0);
}

Result<void> check_final_write(Thread& thread, const MethodBody& body, const Field& field) {
  const bool is_static = field.flags.is_static();
  const std::string_view kind = is_static ? "static" : "non-static";
  if (field.holder != body.method->holder) {
    return throw_new(thread, kIllegalAccessError,
                     "Update to {} final field {}.{} attempted from a different class ({}) than the field's "
                     "declaring class",
                     kind, field.holder->external_name(), field.name(), body.method->holder->external_name());
  }
  if ((body.write_permissions &
       (is_static ? ConstantEntry::kPutFinalStatic : ConstantEntry::kPutFinalField)) != 0)
    return {};
  return throw_new(
      thread, kIllegalAccessError,
      "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ",
      kind, field.holder->external_name(), field.name(), body.method->name(),
      is_static ? "<clinit>" : "<init>");
}

// The bits of every instruction that may use the field.
uint32_t field_uses(const Field& field, const Class& accessor) {
  const bool is_final = field.flags.is_final();
  const bool may_write = !is_final || field.holder == &accessor;
  if (!field.flags.is_static()) {
    return ConstantEntry::kGetField | (!may_write ? 0
                                       : is_final ? ConstantEntry::kPutFinalField
                                                  : ConstantEntry::kPutField);
  }
  if (!field.holder->is_initialized()) return 0;
  return ConstantEntry::kGetStatic | (!may_write ? 0
                                      : is_final ? ConstantEntry::kPutFinalStatic
                                                 : ConstantEntry::kPutStatic);
}

Result<ConstantEntry> resolve_field_access(Thread& thread, MethodBody& body, uint16_t index, Opcode opcode) {
  ConstantPool& pool = *body.constants;
  const ConstantEntry entry =
      TRY(resolve_once(thread, pool, pool.entries[index], [&]() -> Result<ConstantEntry> {
        const MemberReference reference = TRY(member_reference(thread, pool, index));
        const Field* const field = TRY(resolve_field(thread, reference));
        return ConstantEntry{displacement_of(field),
                             field->offset << ConstantEntry::kOffsetShift |
                                 static_cast<uint32_t>(field->type) << ConstantEntry::kTypeShift |
                                 (field->flags.is_volatile() ? ConstantEntry::kVolatile : 0)};
      }));
  const Field& field = entry.as<Field>();
  const bool wants_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  if (field.flags.is_static() != wants_static) {
    return throw_new(thread, kIncompatibleClassChangeError, "Expected {} field {}.{}",
                     wants_static ? "static" : "non-static", field.holder->external_name(), field.name());
  }
  if (field.flags.is_final() && (opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic))
    TRY(check_final_write(thread, body, field));
  if (wants_static) TRY(initialize_class(thread, *field.holder));
  return allow(pool.entries[index], field_uses(field, *pool.holder));
}

Result<ConstantEntry> linked_call(Thread& thread, Class& caller, Result<CallLinkage> linked) {
  const CallLinkage linkage = TRY(linked);
  if (linkage.adapter->holder->unloadable)
    TRY(retain(thread, caller, mirror_of(thread, *linkage.adapter->holder)));
  Ref* const appendix = linkage.appendix ? TRY(new_class_root(thread, caller, linkage.appendix)) : nullptr;
  auto* const call = caller.arena->make<LinkedCall>();
  *call = {linkage.adapter, appendix};
  return ConstantEntry{displacement_of(call), ConstantEntry::kLinkedCall};
}

Result<ConstantEntry> resolve_call(Thread& thread, ConstantPool& pool, uint16_t index, InvokeKind kind) {
  ConstantEntry& stored = pool.entries[index];
  const MemberReference reference = TRY(member_reference(thread, pool, index));
  const bool interface_reference = pool.file->tag(index) == ConstantTag::kInterfaceMethodref;
  // Instructions of several kinds may share the entry, so only one kind's mistake must not spoil it.
  ConstantEntry entry = stored.load();
  const bool is_plain = entry.is_resolved() && (entry.detail & ConstantEntry::kLinkedCall) == 0;
  Method* const method =
      is_plain ? &entry.as<Method>() : TRY(resolve_method(thread, reference, kind, interface_reference));
  TRY(check_invoke_kind(thread, *method, kind));

  if (method->is_signature_polymorphic() && method->handle_intrinsic == HandleIntrinsic::kNone) {
    return resolve_once(thread, pool, stored, [&] {
      return linked_call(thread, *pool.holder,
                         link_polymorphic_call(thread, *pool.holder, *reference.named, reference.name,
                                               reference.descriptor));
    });
  }
  entry = {displacement_of(method), static_cast<uint32_t>(reference.named->id())};
  TRY(resolve_once(thread, pool, stored, [&] { return entry; }));

  switch (kind) {
    case InvokeKind::kStatic:
      TRY(initialize_class(thread, *method->holder));
      return allow(stored, method->holder->is_initialized() ? ConstantEntry::kInvokeStatic : 0);
    case InvokeKind::kSpecial: {
      const Method* const selected = TRY(select_special(thread, reference, *method));
      if (selected != method) return ConstantEntry{displacement_of(selected), entry.detail};
      return allow(stored, ConstantEntry::kInvokeSpecial);
    }
    case InvokeKind::kVirtual:
      return allow(stored, ConstantEntry::kInvokeVirtual);
    case InvokeKind::kInterface:
      return allow(stored, ConstantEntry::kInvokeInterface);
  }
  __builtin_unreachable();
}

Result<ConstantEntry> resolve_call_site(Thread& thread, MethodBody& body,
                                        const classfile::Instruction& instruction) {
  uint16_t number = 0;
  std::memcpy(&number, instruction.bytes().last(sizeof(number)).data(), sizeof(number));
  ConstantPool& pool = *body.constants;
  return resolve_once(thread, pool, body.call_sites[number], [&] {
    return linked_call(thread, *pool.holder, link_call_site(thread, pool, instruction.constant_index()));
  });
}

}  // namespace

Result<ConstantEntry> resolve_constant(Thread& thread, ConstantPool& pool, uint16_t index) {
  return resolve_once(thread, pool, pool.entries[index],
                      [&] { return resolve_loadable(thread, pool, index); });
}

Result<Class*> resolve_class(Thread& thread, ConstantPool& pool, uint16_t index) {
  const ConstantEntry entry = TRY(resolve_constant(thread, pool, index));
  return &entry.named_class();
}

Result<ConstantEntry> resolve_instruction(Thread& thread, MethodBody& body, uint32_t bci) {
  const HandleScope scope(thread);
  const classfile::Instruction instruction(body.code.bytecode, bci);
  const uint16_t index = instruction.constant_index();
  ConstantPool& pool = *body.constants;
  switch (instruction.opcode()) {
    case Opcode::kGetfield:
    case Opcode::kGetstatic:
    case Opcode::kPutfield:
    case Opcode::kPutstatic:
      return resolve_field_access(thread, body, index, instruction.opcode());
    case Opcode::kInvokestatic:
      return resolve_call(thread, pool, index, InvokeKind::kStatic);
    case Opcode::kInvokespecial:
      return resolve_call(thread, pool, index, InvokeKind::kSpecial);
    case Opcode::kInvokevirtual:
      return resolve_call(thread, pool, index, InvokeKind::kVirtual);
    case Opcode::kInvokeinterface:
      return resolve_call(thread, pool, index, InvokeKind::kInterface);
    case Opcode::kInvokedynamic:
      return resolve_call_site(thread, body, instruction);
    case Opcode::kNew:
      return resolve_new(thread, pool, index);
    case Opcode::kAnewarray: {
      Class* const component = TRY(resolve_class(thread, pool, index));
      TRY(array_class_of(thread, *component));
      return pool.entries[index].load();
    }
    default:
      return resolve_constant(thread, pool, index);
  }
}

}  // namespace bromo
