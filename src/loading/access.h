#pragma once

#include "classfile/access_flags.h"
#include "model/class.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

inline bool same_package(const Class& first, const Class& second) { return first.package == second.package; }

// JVMS 5.4.4, modules included.
bool can_access_class(const Package& accessor, const Class& target);
inline bool can_access_class(const Class& accessor, const Class& target) {
  return can_access_class(*accessor.package, target);
}
// The same, throwing IllegalAccessError.
Result<void> check_class_access(Thread& thread, const Class& accessor, const Class& target);
Result<bool> can_access_member(Thread& thread, Class& accessor, const Class& named, Class& holder,
                               AccessFlags flags);

// A class whose claim to a nest fails is its own host. Throws only VirtualMachineErrors.
Result<Class*> nest_host_of(Thread& thread, Class& type);

}  // namespace bromo
