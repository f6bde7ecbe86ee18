#pragma once

#include <vector>

#include "compiler/backend/lir.h"
#include "compiler/backend/liveness.h"

namespace bromo::compiler::lir {

// The moves that the scan asks for. They name slots as Location::home().
struct MovePlan {
  // A phi's move has two values: it reads `source` and writes `move.value`.
  struct ParallelMove {
    Move move;
    ValueId source;
  };
  struct Step {
    Range ordered;   // Evictions and reloads.
    Range parallel;  // Then, all at once: copies to fixed registers, or the moves along an edge.
  };

  std::vector<Step> steps;  // One for each instruction.
  std::vector<Move> ordered;
  std::vector<ParallelMove> parallel;
};

// Chooses a register for every operand that needs one. A value is stored only when it loses its register.
MovePlan scan_registers(Function& function, const Liveness& liveness);

}  // namespace bromo::compiler::lir
