#pragma once

#include "x64/entries.h"

// The compiler's own rows of the entry table.
namespace bromo::compiler::entries {

// Jumped to, with the arguments in place, when the check on entry fails.
inline constexpr x64::Entry kInterpretCall = x64::compiler_entry(0);
// Called from an exit, with every register as the exit found it.
inline constexpr x64::Entry kDeoptimize = x64::compiler_entry(1);
// Pops a class id and, pushed after it, the displacement of a TypeProfile. Keeps all registers.
inline constexpr x64::Entry kRecordType = x64::compiler_entry(2);
// Runtime calls from quick code. kLoopIsHot returns nonzero if the frame should leave for the interpreter.
inline constexpr x64::Entry kMethodIsHot = x64::compiler_entry(3);
inline constexpr x64::Entry kLoopIsHot = x64::compiler_entry(4);
// Not code but a 32-bit count, of the guards to pass before -XX:DeoptimizeOneIn fails one.
inline constexpr x64::Entry kStressCountdown = x64::compiler_entry(5);

}  // namespace bromo::compiler::entries
