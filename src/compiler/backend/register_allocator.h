#pragma once

#include "compiler/backend/lir.h"

namespace bromo::compiler::lir {

// Gives every operand a location, and fills in the moves, the slow paths' saved registers and the slots
// that hold references at each safepoint.
void allocate_registers(Function& function);

}  // namespace bromo::compiler::lir
