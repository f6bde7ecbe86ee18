#pragma once

#include "compiler/front.h"
#include "compiler/ir/graph.h"

// Each pass takes a graph whose control flow is analysed and that has no replacement pending, and leaves
// it so.
namespace bromo::compiler {

// Takes the builder's graph to the form that the back end expects.
void optimize(Graph& graph, const Request& request, VmView& vm);

// Replaces each phi that can only have one value.
void remove_redundant_phis(Graph& graph);

// Removes the nodes on which nothing required depends.
void remove_dead_code(Graph& graph);

// Sends every node through a Reducer that knows what each loop writes, and folds the branches that it
// decides.
void number_values(Graph& graph);

// Joins each block to its only successor, if it is that block's only predecessor.
void merge_blocks(Graph& graph);

}  // namespace bromo::compiler
