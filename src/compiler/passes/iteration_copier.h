#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"
#include "support/function_ref.h"

namespace bromo::compiler {

// Copies iterations of an innermost loop, without its poll. Control flow must be analysed again afterwards.
class IterationCopier {
 public:
  // The values of the header's phis.
  using Values = std::vector<Node*>;
  // Links the copy of a block to wherever it is to go in place of `exit`.
  using Leave = FunctionRef<void(Block* copy, Block* exit)>;

  // `copies` is scratch space, with room for each node id of the loop.
  IterationCopier(Graph& graph, const Loop& loop, std::vector<Node*>& copies)
      : graph_(graph), loop_(loop), copies_(copies) {}

  // Copies one iteration into `first`, which has no terminator, and on. Returns the like block where the next
  // starts, and updates `values` for it. The copy leaves out `passed_test`, if given, and stays in the loop.
  Block* copy(Block* first, Values& values, const Node* passed_test, Leave leave);
  // Runs that many copies before the loop.
  void peel(int count, const Node* passed_test, Leave leave);

  // What stands for the loop's nodes in the latest copy, or after start(), for the header's phis.
  void start(const Values& values);
  Node* copy_of(Node* node) const;
  FrameState* copy_of(FrameState* state) const;

 private:
  Node* copy_node(const Node* node, Block* block);

  Graph& graph_;
  const Loop& loop_;
  std::vector<Node*>& copies_;
};

}  // namespace bromo::compiler
