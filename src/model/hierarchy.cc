#include "model/hierarchy.h"

#include "model/method.h"

namespace bromo {
namespace {

constinit std::mutex mutex;

void add_implementor(Class& interface, Class& type) {
  if (type.super->is_subtype_of(interface)) return;
  interface.implementor = interface.implementor == nullptr ? &type : &interface;
}

}  // namespace

std::mutex& hierarchy_mutex() { return mutex; }

void add_to_hierarchy(Class& type) {
  Class* const super = type.super;
  if (super == nullptr || type.is_interface() || type.is_array()) return;
  type.next_sibling = super->first_subclass;
  if (type.next_sibling != nullptr) type.next_sibling->previous_sibling = &type;
  super->first_subclass = &type;

  for (const SupertypeSlot& slot : type.supertype_table()) {
    if (slot.type != ClassId{} && class_at(slot.type).is_interface())
      add_implementor(class_at(slot.type), type);
  }
  const std::span<Method*> inherited = super->vtable();
  for (size_t i = 0; i < inherited.size(); ++i) {
    if (type.vtable()[i] != inherited[i]) inherited[i]->is_overridden = true;
  }
}

void remove_from_hierarchy(Class& type) {
  if (type.super == nullptr || type.is_interface() || type.is_array()) return;
  (type.previous_sibling != nullptr ? type.previous_sibling->next_sibling : type.super->first_subclass) =
      type.next_sibling;
  if (type.next_sibling != nullptr) type.next_sibling->previous_sibling = type.previous_sibling;

  for (const SupertypeSlot& slot : type.supertype_table()) {
    if (slot.type == ClassId{}) continue;
    if (Class& interface = class_at(slot.type); interface.implementor == &type)
      interface.implementor = nullptr;
  }
}

}  // namespace bromo
