#pragma once

// java.lang.invoke.MemberName: the library's name for a field or method, which the VM resolves.

#include <cstdint>

#include "model/field.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Bits of MemberName.flags, above the member's own access flags. A stack frame's flags share them.
namespace member_flags {
inline constexpr int32_t kMethod = 0x10000;
inline constexpr int32_t kConstructor = 0x20000;
inline constexpr int32_t kField = 0x40000;
inline constexpr int32_t kCallerSensitive = 0x100000;
inline constexpr int32_t kTrustedFinal = 0x200000;
inline constexpr int32_t kHidden = 0x400000;
inline constexpr unsigned kReferenceKindShift = 24;
}  // namespace member_flags

// A ResolvedMethodName: a Method as an object, which keeps its class loaded.
Result<Handle> new_resolved_method(Thread& thread, Method& method);
Method& resolved_method_target(Ref resolved_method);

// Makes `member` stand for a reflected Method, Constructor or Field. A signature-polymorphic method leaves it
// blank.
Result<void> initialize_member_name(Thread& thread, Handle member, Handle reflected);

// Resolves it in place by its class, name, type and reference kind. A null caller may access anything.
Result<void> resolve_member_name(Thread& thread, Handle member, Class* caller);

// Supplies whichever of a resolved member's name and type are still null.
Result<void> expand_member_name(Thread& thread, Handle member);

// Null unless it is resolved, and of that kind.
Field* field_of_member_name(Ref member);
Method* method_of_member_name(Ref member);

// Whether a call of this resolved method selects by its receiver.
bool member_name_dispatches(Ref member);

}  // namespace bromo
