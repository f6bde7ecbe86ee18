#include "loading/class_record.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "classfile/class_file.h"
#include "loading/library_loading.h"
#include "loading/observer.h"
#include "model/hierarchy.h"
#include "model/object.h"
#include "model/root_table.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"

namespace bromo {
namespace {

using library::fields;

constexpr size_t kLeastSupertypeSlots = alignof(Class) / sizeof(SupertypeSlot);

std::vector<ClassId> hashed_supertypes(std::span<Class* const> direct) {
  std::vector<ClassId> all;
  for (const Class* supertype : direct) {
    for (const SupertypeSlot& slot : supertype->supertype_table()) {
      if (slot.type != ClassId{}) all.push_back(slot.type);
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

void add_supertype(Class& type, const Class& supertype) {
  const std::span<SupertypeSlot> table = type.supertype_table();
  size_t index = supertype.supertype_hash / sizeof(SupertypeSlot);
  while (table[index % table.size()].type != ClassId{}) ++index;
  table[index % table.size()].type = supertype.id();
}

// What Class.getModifiers() returns: for a member class, the flags that it has in the source.
uint16_t source_modifiers(const Class& type) {
  constexpr uint16_t kVisibility = AccessFlags::kPublic | AccessFlags::kProtected | AccessFlags::kPrivate;
  if (type.is_array())
    return (source_modifiers(type.component()) & kVisibility) | AccessFlags::kAbstract | AccessFlags::kFinal;
  uint16_t bits = type.flags.bits;
  if (type.file != nullptr) {
    for (const classfile::InnerClass& inner : type.file->inner_classes()) {
      if (inner.inner_class_index != 0 &&
          type.file->class_name(inner.inner_class_index) == type.file->name()) {
        bits = inner.flags;
        break;
      }
    }
  }
  return bits & ~(AccessFlags::kSuper | AccessFlags::kModule);
}

}  // namespace

LoadingObserver* loading_observer = nullptr;

Class& new_class_record(ClassGroup& group, Loader& loader, const Ancestry& ancestry) {
  const std::vector<ClassId> hashed = hashed_supertypes(ancestry.supertypes);
  // At most half full, so that most probes end at their first slot.
  const size_t table_bytes =
      std::max(std::bit_ceil(2 * (hashed.size() + 1)), kLeastSupertypeSlots) * sizeof(SupertypeSlot);
  auto* const memory = static_cast<std::byte*>(
      group.allocate_class(table_bytes + sizeof(Class) + ancestry.vtable_length * sizeof(void*)));
  Class& type = *new (memory + table_bytes) Class();
  type.name = ancestry.name;
  type.loader = &loader;
  type.arena = &group;
  type.unloadable = group.unloadable();
  type.mirror = group.new_root(Ref());
  type.vtable_length = static_cast<uint32_t>(ancestry.vtable_length);
  type.supertype_mask = -static_cast<int32_t>(table_bytes);
  type.supertype_hash = (classfile::member_hash(type.name, "") * sizeof(SupertypeSlot)) & INT32_MAX;

  if (const Class* const parent = ancestry.display_parent) {
    type.display = parent->display;
    type.depth = parent->depth + 1;
  }
  type.in_display = ancestry.may_use_display && type.depth < Class::kDisplaySize;
  if (type.in_display) {
    type.display[type.depth] = type.id();
  } else {
    add_supertype(type, type);
  }
  for (const ClassId supertype : hashed) add_supertype(type, class_at(supertype));
  return type;
}

Result<Handle> create_mirror(Thread& thread, Class& type, Handle protection_domain, Handle class_data) {
  if (is_loading_library()) return Handle();
  uint32_t static_references = 0;
  const uint32_t size = lay_out_statics(type, static_references);
  const Handle mirror = TRY(new_object(thread, *library::classes.mirror, size));
  raw_field<ClassId>(*mirror, mirror_layout::kClassOffset) = type.id();
  raw_field<uint32_t>(*mirror, mirror_layout::kSizeOffset) = size;
  raw_field<uint32_t>(*mirror, mirror_layout::kStaticReferencesOffset) = static_references;
  set(*mirror, fields.mirror_loader, type.loader->object());
  set(*mirror, fields.mirror_module, gc::load_root(type.package->module->object));
  set(*mirror, fields.mirror_modifiers, source_modifiers(type));
  set(*mirror, fields.mirror_primitive, type.is_primitive());
  set(*mirror, fields.mirror_protection_domain, *protection_domain);
  set(*mirror, fields.mirror_class_data, *class_data);
  if (type.is_array()) set(*mirror, fields.mirror_component_type, gc::load_root(type.component().mirror));
  store_root(type.mirror, *mirror);
  return mirror;
}

void enroll_class(Thread& thread, Class& type) {
  {
    const std::lock_guard lock(loading_mutex());
    ClassGroup::of(type).classes.push_back(&type);
  }
  if (type.file == nullptr) return;
  {
    const std::lock_guard lock(hierarchy_mutex());
    add_to_hierarchy(type);
  }
  if (loading_observer != nullptr) loading_observer->class_added(thread, type);
}

}  // namespace bromo
