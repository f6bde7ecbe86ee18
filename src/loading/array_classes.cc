#include <algorithm>
#include <vector>

#include "classfile/names.h"
#include "loading/class_record.h"
#include "loading/library_loading.h"
#include "loading/loader.h"
#include "loading/unloading.h"
#include "model/library.h"
#include "runtime/exceptions.h"
#include "runtime/metadata_roots.h"
#include "runtime/stack_limits.h"

namespace bromo {
namespace {

using library::classes;

std::string array_name(const Class& component) {
  if (component.is_primitive()) return {'[', descriptor_letter(component.value_type)};
  return component.is_array() ? fmt::format("[{}", component.name) : fmt::format("[L{};", component.name);
}

// The direct supertypes, with the one whose display it extends first. Arrays have no record of theirs, as
// `super` and `interfaces` hold what reflection reports.
Result<std::vector<Class*>> direct_supertypes(Thread& thread, const Class& type);

Result<std::vector<Class*>> supertypes_of_array(Thread& thread, const Class& component) {
  std::vector<Class*> supertypes = TRY(direct_supertypes(thread, component));
  if (supertypes.empty()) return std::vector{classes.object, classes.cloneable, classes.serializable};
  for (Class*& supertype : supertypes) supertype = TRY(array_class_of(thread, *supertype));
  return supertypes;
}

Result<std::vector<Class*>> direct_supertypes(Thread& thread, const Class& type) {
  if (type.is_array()) return supertypes_of_array(thread, type.component());
  std::vector<Class*> supertypes;
  if (type.super != nullptr) supertypes.push_back(type.super);
  supertypes.insert(supertypes.end(), type.interfaces.begin(), type.interfaces.end());
  return supertypes;
}

Class& build_array_class(Class& component, std::span<Class* const> supertypes) {
  ClassGroup& group = ClassGroup::of(component);
  const Class& element = component.innermost_element();
  const std::span<Method*> vtable = classes.object->vtable();
  Class& type = new_class_record(group, *component.loader,
                                 {group.copy(array_name(component)), supertypes.front(),
                                  !element.is_interface(), supertypes, vtable.size()});
  type.kind = component.is_primitive() ? ObjectKind::kPrimitiveArray : ObjectKind::kReferenceArray;
  type.element = component.id();
  type.element_shift = static_cast<uint8_t>(log2_size_of(component.value_type));
  type.dimensions = component.dimensions + 1;
  type.flags = {static_cast<uint16_t>((element.flags.bits & AccessFlags::kPublic) | AccessFlags::kAbstract |
                                      AccessFlags::kFinal)};
  type.is_cloneable = true;
  type.package = component.package;
  type.super = classes.object;
  type.interfaces = group.copy<Class*>(std::array{classes.cloneable, classes.serializable});
  std::copy(vtable.begin(), vtable.end(), type.vtable().begin());
  type.state = ClassState::kInitialized;
  return type;
}

}  // namespace

Result<Class*> array_class_of(Thread& thread, Class& component) {
  if (Class* const known = component.array_class.load(std::memory_order_acquire)) return known;
  if (component.dimensions == classfile::kMaxArrayDimensions || component.value_type == ValueType::kVoid) {
    return throw_new(thread, kIllegalArgumentException);
  }
  TRY(check_stack(thread));
  const HandleScope scope(thread);
  mirror_of(thread, component);
  const std::vector<Class*> supertypes = TRY(supertypes_of_array(thread, component));
  TRY(make_room_for_metadata(thread, sizeof(Class), component.unloadable));
  Class& type = build_array_class(component, supertypes);
  const Handle mirror = TRY(create_mirror(thread, type, {}, {}));
  if (type.unloadable) TRY(retain(thread, component, mirror));
  if (Class* winner = nullptr; !component.array_class.compare_exchange_strong(winner, &type)) return winner;
  enroll_class(thread, type);
  return &type;
}

void make_primitive_classes(Thread& thread) {
  for (unsigned i = 0; i < kValueTypeCount; ++i) {
    const auto value_type = static_cast<ValueType>(i);
    if (value_type == ValueType::kReference) continue;
    Class& type = new_class_record(boot_loader().group, boot_loader(),
                                   {boot_loader().group.copy(java_name(value_type)), nullptr, true, {}, 0});
    type.kind = ObjectKind::kPrimitive;
    type.value_type = value_type;
    type.flags = {AccessFlags::kPublic | AccessFlags::kAbstract | AccessFlags::kFinal};
    type.package = classes.object->package;
    type.state = ClassState::kInitialized;
    classes.primitives[i] = &type;
    enroll_class(thread, type);
    if (value_type != ValueType::kVoid) array_class_of(thread, type).take();
  }
}

}  // namespace bromo
