#pragma once

#include "compiler/ir/graph.h"
#include "support/function_ref.h"

namespace bromo::compiler {

// Replaces the loads of fields that an innermost loop also stores, so that it reads each once, before it
// starts. `may_read_early` says which loads would be safe there. True if it has left replacements pending.
bool carry_fields(Graph& graph, const Loop& loop, FunctionRef<bool(const Node&)> may_read_early);

}  // namespace bromo::compiler
