// Where a branch only chooses between values that are cheap and safe to compute, computing both costs less
// than a misprediction. A lopsided branch stays: it is well predicted, and a Select would wait for its test.
#include <algorithm>

#include "compiler/ir/analysis.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr float kMinProbability = 0.15f;
constexpr size_t kMaxArmNodes = 2;
constexpr size_t kMaxSelects = 3;

bool is_cheap(const Node* node) {
  return node->is(Op::kJump) ||
         (!node->effects().pinned && !is_floating(node->type) && !node->is(Op::kIsSubtype));
}

bool is_arm(const Block& block) {
  return block.predecessors.size() == 1 && block.phis.empty() && block.successors.size() == 1 &&
         block.nodes.size() <= kMaxArmNodes + 1 &&
         std::all_of(block.nodes.begin(), block.nodes.end(), is_cheap);
}

bool convert(Graph& graph, Block* fork) {
  Node* branch = fork->terminator();
  if (!branch->is(Op::kBranch) || std::min(branch->probability, 1 - branch->probability) < kMinProbability)
    return false;
  Block* if_true = fork->successors[0];
  Block* if_false = fork->successors[1];
  if (!is_arm(*if_true) || !is_arm(*if_false)) return false;
  Block* join = if_true->successors.front();
  if (if_false->successors.front() != join) return false;
  size_t true_edge = join->predecessor_index(if_true);
  size_t false_edge = join->predecessor_index(if_false);
  size_t selects = 0;
  for (const Node* phi : join->phis) {
    if (phi->input(true_edge) == phi->input(false_edge)) continue;
    if (is_floating(phi->type) || ++selects > kMaxSelects) return false;
  }

  fork->nodes.pop_back();
  for (Block* arm : fork->successors) {
    for (Node* node : std::span(arm->nodes).first(arm->nodes.size() - 1)) append(fork, node);
    arm->successors.clear();
  }
  for (Node* phi : join->phis) {
    Node*& value = phi->inputs[true_edge];
    if (value == phi->input(false_edge)) continue;
    value = append(fork, graph.new_node(Op::kSelect, phi->type,
                                        {branch->input(0), branch->input(1), value, phi->input(false_edge)}));
    value->condition = branch->condition;
  }
  join->predecessors[true_edge] = fork;
  join->remove_predecessor(if_false);
  append(fork, graph.new_node(Op::kJump, Type::kVoid));
  fork->successors.assign(1, join);
  return true;
}

}  // namespace

void convert_branches(Graph& graph) {
  bool any = false;
  for (size_t id = graph.blocks().size(); id-- > 0;) any |= convert(graph, graph.blocks()[id]);
  if (!any) return;
  analyze_control_flow(graph);
  remove_redundant_phis(graph);
  merge_blocks(graph);
}

}  // namespace bromo::compiler
