#pragma once

#include "compiler/ir/graph.h"

namespace bromo::compiler {

// Drops unreachable blocks, finds dominators and loops, and numbers the blocks in a reverse postorder that
// keeps each loop together. Whoever changes an edge calls it again. It gives up, and returns false, if
// a loop can be entered at two blocks.
bool analyze_control_flow(Graph& graph);

// The chance that `block` goes on to its successor of that index.
float edge_probability(const Block& block, size_t successor);

// Derives each block's frequency from the branches' probabilities.
void estimate_frequencies(Graph& graph);

// Puts a block on each edge that leaves a fork and enters a join.
void split_critical_edges(Graph& graph);

}  // namespace bromo::compiler
