#include <vector>

#include "compiler/ir/analysis.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

Node* only_value(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    Node* value = input->resolved();
    if (value == phi || value == only) continue;
    if (only != nullptr) return nullptr;
    only = value;
  }
  return only;
}

}  // namespace

void remove_redundant_phis(Graph& graph) {
  bool any = false;
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : graph.blocks()) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replace_with(only_value(phi));
        changed |= phi->replacement != nullptr;
      }
    }
    any |= changed;
  }
  if (any) graph.apply_replacements();
}

void remove_dead_code(Graph& graph) {
  std::vector<bool> live(graph.node_count());
  std::vector<Node*> work;
  auto keep = [&](Node* node) {
    if (node == nullptr || live[node->id]) return;
    live[node->id] = true;
    work.push_back(node);
  };
  uint32_t mark = graph.new_mark();
  auto keep_state = [&](FrameState* state) {
    for (; state != nullptr && state->mark != mark; state = state->caller) {
      state->mark = mark;
      for (Node* value : state->values) keep(value);
    }
  };
  for (Block* block : graph.blocks()) {
    keep_state(block->entry_state);
    for (Node* node : block->nodes) {
      if (node->effects().required || node->on_throw == OnThrow::kEdge) keep(node);
    }
  }
  while (!work.empty()) {
    Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) keep(input);
    keep_state(node->state);
  }
  auto is_dead = [&](const Node* node) { return !live[node->id]; };
  for (Block* block : graph.blocks()) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

void merge_blocks(Graph& graph) {
  for (Block* block : graph.blocks()) {
    while (block->successors.size() == 1 && block->terminator()->is(Op::kJump)) {
      Block* next = block->successors.front();
      if (next->predecessors.size() != 1 || !next->phis.empty()) break;
      block->nodes.pop_back();
      for (Node* node : next->nodes) append(block, node);
      block->successors.swap(next->successors);
      next->successors.clear();
      for (Block* successor : block->successors) {
        successor->predecessors[successor->predecessor_index(next)] = block;
      }
    }
  }
  analyze_control_flow(graph);
}

}  // namespace bromo::compiler
