#pragma once

// The steps that build a Class. Private to loading/.

#include <span>
#include <string_view>

#include "loading/loader_data.h"
#include "model/class.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Where a new type stands among the others.
struct Ancestry {
  std::string_view name;               // Kept, so it lies in the group's arena.
  Class* display_parent = nullptr;     // Whose display the new type's extends.
  bool may_use_display = true;         // False for interfaces and their arrays.
  std::span<Class* const> supertypes;  // The direct ones, display_parent among them.
  size_t vtable_length = 0;
};

// Allocates the record, and fills in what subtype tests read.
Class& new_class_record(ClassGroup& group, Loader& loader, const Ancestry& ancestry);

// Makes the Fields, and lays out the instance. `hidden` are the types of the fields that the VM adds.
void lay_out_instance(Class& type, std::span<const ValueType> hidden);

// Lays out the static fields and makes the java.lang.Class, unless the library is still being loaded.
Result<Handle> create_mirror(Thread& thread, Class& type, Handle protection_domain, Handle class_data);
// Gives each static field its offset, references first. Returns the size of the mirror.
uint32_t lay_out_statics(Class& type, uint32_t& reference_count);

// Lists the class in its group and in the hierarchy, and tells the observer.
void enroll_class(Thread& thread, Class& type);

}  // namespace bromo
