#pragma once

#include <vector>

#include "compiler/backend/lir.h"
#include "compiler/front.h"
#include "compiler/ir/graph.h"

namespace bromo::compiler {

class CodeGenerator;

// Writes one instruction's machine code, once its operands have locations.
struct Emitter {
  void (*run)(const void* closure, CodeGenerator& generator);
  const void* closure;  // In the graph's arena.
  const Node* site;     // The node whose frame state the instruction carries, if any.
};

// Blocks keep the numbers that they have in the graph.
struct LoweredGraph {
  lir::Function function;
  std::vector<Emitter> emitters;       // By instruction.
  std::vector<lir::ValueId> values;    // By node id.
  std::vector<const Node*> constants;  // By value; null for the others.
  bool calls_leaves = false;           // So the stack must be aligned, even if there is no safepoint.
};

LoweredGraph lower(const Request& request, Graph& graph);

}  // namespace bromo::compiler
