// What VmView knows of a constant pool. Code that has not run yet names constants that are not resolved. To
// spare a trip through the interpreter for each, those whose resolution plainly succeeds, and has no effect,
// are looked up here. Anything doubtful is left to the interpreter, which reports errors.
#include "classfile/descriptor.h"
#include "compiler/vm_view.h"
#include "heap/access.h"
#include "loading/access.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/library.h"
#include "model/method_body.h"
#include "runtime/exceptions.h"

namespace bromo::compiler {
namespace {

using classfile::ConstantTag;
using classfile::Opcode;

bool plainly_links(Class& accessor, const Class& named, Class& holder, AccessFlags flags) {
  // Loader constraints can only fail where a program brings its own loaders.
  if (accessor.loader != holder.loader && !(is_builtin(*accessor.loader) && is_builtin(*holder.loader))) {
    return false;
  }
  if (flags.is_public() || &accessor == &holder) return true;
  if (flags.is_private()) return accessor.nest_host != nullptr && accessor.nest_host == holder.nest_host;
  return same_package(accessor, holder) ||
         (flags.is_protected() && accessor.is_subtype_of(holder) &&
          (flags.is_static() || named.is_subtype_of(accessor) || accessor.is_subtype_of(named)));
}

uint32_t permission_for(Opcode invoke) {
  switch (invoke) {
    case Opcode::kInvokestatic:
      return ConstantEntry::kInvokeStatic;
    case Opcode::kInvokespecial:
      return ConstantEntry::kInvokeSpecial;
    case Opcode::kInvokevirtual:
      return ConstantEntry::kInvokeVirtual;
    default:
      return ConstantEntry::kInvokeInterface;
  }
}

// What invokespecial runs for a method so resolved, in the plain cases.
Method* plain_special_target(const Class& accessor, const Class& named, Method& method) {
  if (method.is_constructor() || &named == &accessor) return method.holder == &named ? &method : nullptr;
  if (named.is_interface() || accessor.is_interface() || !accessor.is_subtype_of(named)) return nullptr;
  Method* selected = lookup_method(*accessor.super, method.name(), method.descriptor());
  return selected != nullptr && !selected->holder->is_interface() && !selected->flags.is_static() ? selected
                                                                                                  : nullptr;
}

}  // namespace

Class* VmView::class_constant(const MethodBody& body, uint16_t index) {
  const ConstantPool& pool = *body.constants;
  Class* klass = nullptr;
  if (ConstantEntry entry = pool.entries[index].load(); entry.is_resolved()) {
    klass = &entry.named_class();
  } else if (index == pool.file->this_class_index()) {
    klass = pool.holder;
  } else if (pool.failures == nullptr && pool.file->class_name(index) != pool.file->name()) {
    klass = find_loaded_class(*pool.holder->loader, pool.file->class_name(index));
    if (klass != nullptr && !can_access_class(*pool.holder, *klass)) return nullptr;
  }
  return klass != nullptr && keep_loaded(*klass) ? klass : nullptr;
}

std::optional<KnownValue> VmView::loadable_constant(const MethodBody& body, uint16_t index) {
  ConstantPool& pool = *body.constants;
  ValueType type = pool.file->loadable_type(index);
  ConstantEntry entry = pool.entries[index].load();
  switch (pool.file->tag(index)) {
    case ConstantTag::kInteger:
    case ConstantTag::kFloat:
      return KnownValue{.bits = pool.file->int_value(index)};
    case ConstantTag::kLong:
    case ConstantTag::kDouble:
      return KnownValue{.bits = pool.file->long_value(index)};
    case ConstantTag::kClass:
      if (Class* klass = class_constant(body, index)) return KnownValue{.object = mirror(*klass)};
      return std::nullopt;
    case ConstantTag::kString:
      if (!entry.is_resolved()) {
        Result<ConstantEntry> interned = resolve_constant(thread_, pool, index);
        if (interned.ok()) {
          entry = interned.value();
        } else {
          take_exception(thread_);
        }
      }
      break;
    default:
      break;
  }
  if (!entry.is_resolved()) return std::nullopt;
  if (type != ValueType::kReference) {
    return KnownValue{.bits = is_wide(type) ? entry.as<int64_t>() : entry.as<int32_t>()};
  }
  Ref* slot = &entry.as<Ref>();
  return KnownValue{.object = know(gc::load_root(slot), pool.holder->unloadable ? nullptr : slot)};
}

Field* VmView::field_of(const MethodBody& body, const classfile::Instruction& instruction) {
  Class& accessor = *body.constants->holder;
  Field* field = nullptr;
  if (ConstantEntry entry = body.constant_entries[instruction.constant_index()].load(); entry.is_resolved()) {
    field = &entry.as<Field>();
  } else {
    classfile::MemberRef reference = body.constants->file->member_ref(instruction.constant_index());
    Class* named = class_constant(body, reference.class_index);
    if (named == nullptr || !named->is_linked() || body.constants->failures != nullptr) return nullptr;
    field = lookup_field(*named, reference.name, reference.descriptor);
    if (field == nullptr || !plainly_links(accessor, *named, *field->holder, field->flags)) return nullptr;
  }
  Opcode opcode = instruction.opcode();
  bool is_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  if (field->flags.is_static() != is_static) return nullptr;
  if (field->flags.is_final() && (opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield)) {
    uint32_t permission = is_static ? ConstantEntry::kPutFinalStatic : ConstantEntry::kPutFinalField;
    if (field->holder != &accessor || (body.write_permissions & permission) == 0) return nullptr;
  }
  return keep_loaded(*field->holder) ? field : nullptr;
}

std::optional<KnownCall> VmView::call_of(const MethodBody& body, const classfile::Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  uint32_t bci = instruction.bci();
  ConstantEntry entry = opcode == Opcode::kInvokedynamic
                            ? body.call_sites[body.bytecode[bci + 3] | body.bytecode[bci + 4] << 8].load()
                            : body.constant_entries[instruction.constant_index()].load();
  Class& accessor = *body.constants->holder;
  if ((entry.detail & ConstantEntry::kLinkedCall) != 0) {
    const LinkedCall& call = entry.as<LinkedCall>();
    if (!keep_loaded(*call.adapter->holder)) return std::nullopt;
    if (call.appendix == nullptr) return KnownCall{call.adapter, nullptr, nullptr};
    return KnownCall{call.adapter, nullptr,
                     know(gc::load_root(call.appendix), accessor.unloadable ? nullptr : call.appendix)};
  }
  if (opcode == Opcode::kInvokedynamic) return std::nullopt;

  const classfile::ClassFile& file = *body.constants->file;
  classfile::MemberRef reference = file.member_ref(instruction.constant_index());
  Class* named = class_constant(body, reference.class_index);
  if (named == nullptr) return std::nullopt;
  if ((entry.detail & permission_for(opcode)) != 0) return KnownCall{&entry.as<Method>(), named, nullptr};

  bool is_static = opcode == Opcode::kInvokestatic;
  bool names_interface = file.tag(instruction.constant_index()) == ConstantTag::kInterfaceMethodref;
  if (named->is_array() || !named->is_linked() || named->is_interface() != names_interface ||
      body.constants->failures != nullptr) {
    return std::nullopt;
  }
  Method* method = lookup_method(*named, reference.name, reference.descriptor);
  if (method == nullptr || method->flags.is_static() != is_static || method->is_signature_polymorphic() ||
      !method->holder->is_linked() || (opcode == Opcode::kInvokevirtual && method->holder->is_interface())) {
    return std::nullopt;
  }
  // A linked call lacks its bit while a static method's holder is being initialised, or if another is
  // selected.
  bool was_linked = entry.is_resolved() && &entry.as<Method>() == method;
  if (!was_linked && !plainly_links(accessor, *named, *method->holder, method->flags)) return std::nullopt;
  if (opcode == Opcode::kInvokespecial) method = plain_special_target(accessor, *named, *method);
  if (method == nullptr || (opcode == Opcode::kInvokespecial && method->flags.is_abstract()))
    return std::nullopt;
  return KnownCall{method, named, nullptr};
}

Class* VmView::declared_class(const Class& context, std::string_view descriptor) {
  classfile::TypeDescriptor type{descriptor};
  if (type.is_array()) {
    Class* component = declared_class(context, type.component().text);
    return component != nullptr ? component->array_class.load() : nullptr;
  }
  if (type.type() != ValueType::kReference) return &library::classes.primitive(type.type());
  if (type.class_name() == library::classes.object->name) return library::classes.object;
  Class* klass = find_loaded_class(*context.loader, type.class_name());
  return klass != nullptr && !klass->is_interface() && keep_loaded(*klass) ? klass : nullptr;
}

}  // namespace bromo::compiler
