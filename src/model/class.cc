#include "model/class.h"

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "model/field.h"
#include "model/method.h"

namespace bromo {

std::span<SupertypeSlot> Class::supertype_table() const {
  const size_t count = static_cast<size_t>(-supertype_mask) / sizeof(SupertypeSlot);
  return {reinterpret_cast<SupertypeSlot*>(const_cast<Class*>(this)) - count, count};
}

SupertypeSlot* Class::find_supertype(const Class& type) const {
  auto* const record = reinterpret_cast<std::byte*>(const_cast<Class*>(this));
  for (auto offset = static_cast<int32_t>(type.supertype_hash);; offset += sizeof(SupertypeSlot)) {
    offset |= supertype_mask;
    auto* const slot = reinterpret_cast<SupertypeSlot*>(record + offset);
    if (slot->type == type.id()) return slot;
    if (slot->type == ClassId{}) return nullptr;
  }
}

Method* Class::find_method(std::string_view method_name, std::string_view descriptor) const {
  return find_method(classfile::member_hash(method_name, descriptor), method_name, descriptor);
}

Method* Class::find_method(uint32_t member_hash, std::string_view method_name,
                           std::string_view descriptor) const {
  if (file == nullptr) return nullptr;
  const classfile::MethodInfo* const info = file->find_method(member_hash, method_name, descriptor);
  return info != nullptr ? &methods[info - file->methods().data()] : nullptr;
}

Field* Class::find_field(std::string_view field_name, std::string_view descriptor) const {
  if (file == nullptr) return nullptr;
  const classfile::FieldInfo* const info =
      file->find_field(classfile::member_hash(field_name, descriptor), field_name, descriptor);
  return info != nullptr ? &fields[info - file->fields().data()] : nullptr;
}

Method* Class::select(Method& resolved) const {
  if (resolved.dispatch == Dispatch::kDirect) return &resolved;
  if (resolved.dispatch == Dispatch::kVirtual) return vtable()[resolved.dispatch_index];
  const SupertypeSlot* const slot = find_supertype(*resolved.holder);
  return slot != nullptr ? at_displacement<Method*>(slot->methods)[resolved.dispatch_index] : nullptr;
}

const Class& Class::innermost_element() const {
  const Class* type = this;
  while (type->is_array()) type = &type->component();
  return *type;
}

std::string Class::external_name() const {
  std::string text = classfile::external_class_name(name);
  if (innermost_element().is_hidden) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::source_name() const {
  std::string text = innermost_element().external_name();
  for (unsigned i = 0; i < dimensions; ++i) text += "[]";
  return text;
}

std::string_view Field::name() const { return info != nullptr ? info->name() : ""; }

std::string_view Field::descriptor() const { return info != nullptr ? info->descriptor() : ""; }

}  // namespace bromo
