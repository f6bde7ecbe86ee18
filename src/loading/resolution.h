#pragma once

#include <cstdint>
#include <string_view>

#include "model/constant_pool.h"
#include "model/field.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

enum class InvokeKind : uint8_t { kStatic, kSpecial, kVirtual, kInterface };

// The slow path of any instruction that names a constant: resolves it, makes the instruction's linkage
// checks, and initialises the class if the instruction demands that. The entry returned is good for this
// execution, whatever its bits say. For `new`, the class can be instantiated; for invokespecial, the target
// is the selected method; for anewarray, the named class has its array_class.
Result<ConstantEntry> resolve_instruction(Thread& thread, MethodBody& body, uint32_t bci);

Result<Class*> resolve_class(Thread& thread, ConstantPool& pool, uint16_t index);
// Any operand of ldc. The entry's target is the value cell.
Result<ConstantEntry> resolve_constant(Thread& thread, ConstantPool& pool, uint16_t index);

// JVMS 5.4.3 by name, for method handles and JNI too. With a null accessor, neither access nor loader
// constraints are checked. These link and initialise nothing.
struct MemberReference {
  Class* accessor;
  Class* named;
  std::string_view name;
  std::string_view descriptor;
};
Result<Field*> resolve_field(Thread& thread, const MemberReference& reference);
// Checks that static and non-static agree with `kind`. A signature-polymorphic method gives its generic
// declaration, but invokeBasic and the linkTo methods give the intrinsic for the erased descriptor.
// `interface_reference` says that the constant is an InterfaceMethodref.
Result<Method*> resolve_method(Thread& thread, const MemberReference& reference, InvokeKind kind,
                               bool interface_reference);
Result<void> check_invoke_kind(Thread& thread, const Method& method, InvokeKind kind);
// What invokespecial in `reference.accessor` runs for a method so resolved.
Result<Method*> select_special(Thread& thread, const MemberReference& reference, Method& resolved);

// The searches alone: null if there is no such member. They reach no safepoint.
Field* lookup_field(Class& named, std::string_view name, std::string_view descriptor);
Method* lookup_method(Class& named, std::string_view name, std::string_view descriptor);

}  // namespace bromo
