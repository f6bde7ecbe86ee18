#pragma once

// Method selection, JVMS 5.4.5 and 5.4.6, worked out ahead into tables. Private to loading/.

#include <string_view>
#include <vector>

#include "classfile/class_file.h"
#include "model/method.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// A virtual table, planned before the Class that it will follow can be allocated.
struct VtablePlan {
  static constexpr uint32_t kInherited = UINT32_MAX;

  std::vector<uint32_t> slots;             // The index of one of the file's methods, or kInherited.
  std::vector<uint32_t> dispatch_indices;  // For each of the file's methods.
};

// Throws IncompatibleClassChangeError if a method overrides a final one.
Result<VtablePlan> plan_vtable(Thread& thread, const classfile::ClassFile& file, const Class* super,
                               const Package& package);

// Makes the class's Methods and fills its virtual table.
void make_methods(Class& type, const VtablePlan& plan);

// At linking: fills the interface tables, and imposes the loader constraints of overriding.
Result<void> link_dispatch_tables(Thread& thread, Class& type);

// The maximally specific superinterface methods.
std::vector<Method*> most_specific_methods(const Class& type, std::string_view name,
                                           std::string_view descriptor);
// The method that the class or a superclass offers to an interface, or null.
Method* find_implementation(const Class& type, const Method& interface_method);

}  // namespace bromo
