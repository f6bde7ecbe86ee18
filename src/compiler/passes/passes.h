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

// Lets a path skip the test of a phi whose outcome it knows.
void thread_jumps(Graph& graph);

// Turns each Box into a look at the cache and an allocation. The back end needs this done.
void expand_boxes(Graph& graph);

// Turns unpredictable branches that only choose values into Selects.
void convert_branches(Graph& graph);

// Removes the stores that a later one in their block overwrites unseen.
void remove_dead_stores(Graph& graph);

// Removes the polls of innermost loops with few iterations.
void remove_polls(Graph& graph);

// Removes the write barriers that would tell the collector nothing. Nothing may add a safepoint afterwards.
void elide_card_marks(Graph& graph);

// These also need the blocks' frequencies.

// Keeps the fields of objects that do not escape in SSA values, and makes those that rarely do only then.
void remove_allocations(Graph& graph);

// Moves invariant values, loads and guards before their loops, and checks ranges there.
void hoist_from_loops(Graph& graph);

// Replaces each small loop of a few iterations, known in number, with that many copies of its body.
void flatten_loops(Graph& graph);

// Copies the first iteration of each loop that repeats a guard, so that value numbering can drop the repeats.
void peel_loops(Graph& graph);

// Runs small counted loops several iterations at a time, and polls only every few thousand. It drops their
// entry states.
void unroll_loops(Graph& graph);

}  // namespace bromo::compiler
