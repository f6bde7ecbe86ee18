#pragma once

#include "compiler/backend/code_generator.h"

namespace bromo::compiler {

// Jumps to the successor of the Switch `node` for `key`, which survives.
void emit_switch(CodeGenerator& generator, const Node& node, Xbyak::Reg32 key, Xbyak::Reg64 index,
                 Xbyak::Reg64 table);

}  // namespace bromo::compiler
