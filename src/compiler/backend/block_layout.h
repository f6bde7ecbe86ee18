#pragma once

#include <vector>

#include "compiler/backend/lir.h"
#include "support/function_ref.h"

namespace bromo::compiler::lir {

struct BlockLayout {
  std::vector<BlockId> order;     // Without the empty blocks.
  std::vector<BlockId> targets;   // By block: where a jump to it should go instead, or the block itself.
  std::vector<bool> starts_loop;  // By block: a warm block further on jumps back to it.
};

// Orders the blocks so that the likely way falls through, loops test at their end and cold code comes last.
// A block is empty if it makes no code but its jump.
BlockLayout lay_out_blocks(const Function& function, FunctionRef<bool(BlockId)> is_empty);

}  // namespace bromo::compiler::lir
