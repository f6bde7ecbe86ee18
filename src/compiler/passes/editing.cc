#include "compiler/passes/editing.h"

namespace bromo::compiler {

FrameState* Substitution::operator()(FrameState* state) {
  if (state == nullptr) return nullptr;
  if (auto known = states_.find(state); known != states_.end()) return known->second;
  FrameState* result = state;
  auto copy = [&] { return result = result == state ? graph_.clone(*state) : result; };
  if (FrameState* caller = (*this)(state->caller); caller != state->caller) copy()->caller = caller;
  for (size_t i = 0; i < state->values.size(); ++i) {
    if (Node* value = (*this)(state->values[i]); value != state->values[i]) copy()->values[i] = value;
  }
  if (result != state) states_.emplace(state, result);
  return result;
}

Node* Substitution::operator()(Node* value) {
  if (value == nullptr) return nullptr;
  if (!value->is(Op::kVirtualObject)) return value->effects().floats ? value : map_(value);
  if (auto known = objects_.find(value); known != objects_.end()) return known->second;
  Node* result = value;
  for (size_t i = 0; i < value->inputs.size(); ++i) {
    Node* field = (*this)(value->input(i));
    if (field == value->input(i)) continue;
    if (result == value) result = graph_.clone(*value);
    result->inputs[i] = field;
  }
  objects_.emplace(value, result);
  return result;
}

void Substitution::forget() {
  if (!states_.empty()) states_.clear();
  if (!objects_.empty()) objects_.clear();
}

void rewrite_uses(Graph& graph, FunctionRef<Node*(Node* value, const Block* where)> rewrite) {
  for (Block* block : graph.blocks()) {
    for (Node* phi : block->phis) {
      for (size_t i = 0; i < phi->inputs.size(); ++i)
        phi->inputs[i] = rewrite(phi->input(i), block->predecessors[i]);
    }
    auto here = [&](Node* value) { return rewrite(value, block); };
    Substitution substitute(graph, here);
    block->entry_state = substitute(block->entry_state);
    for (Node* node : block->nodes) {
      for (Node*& input : node->inputs) input = here(input);
      node->state = substitute(node->state);
    }
  }
}

Node* add_phi(Graph& graph, Block* block, Type type, std::span<Node* const> inputs) {
  Node* phi = graph.new_node(Op::kPhi, type, inputs);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

Node* insert_at_end(Block* block, Node* node) {
  node->block = block;
  block->nodes.insert(block->nodes.end() - 1, node);
  return node;
}

void end_with_jump(Graph& graph, Block* from, Block* to) {
  append(from, graph.new_node(Op::kJump, Type::kVoid));
  link(from, to);
}

void end_with_branch(Graph& graph, Block* from, Comparison test, float probability, Block* if_true,
                     Block* if_false) {
  Node* branch = append(from, graph.new_node(Op::kBranch, Type::kVoid, {test.a, test.b}));
  branch->condition = test.condition;
  branch->probability = probability;
  link(from, if_true);
  link(from, if_false);
}

void append_store(Graph& graph, Block* block, List<Node*>& nodes, Node* object, MemoryAccess access,
                  Node* value) {
  for (Op op : {Op::kStore, Op::kWriteBarrier}) {
    if (op == Op::kWriteBarrier && access.width != Width::kRef) return;
    Node* node = graph.new_node(op, Type::kVoid, {object, graph.int_constant(0), value});
    node->access = access;
    node->block = block;
    nodes.push_back(node);
  }
}

std::optional<Comparison> condition_on_entry(const Block& block) {
  if (block.predecessors.size() != 1) return std::nullopt;
  const Block& from = *block.predecessors.front();
  if (!from.terminator()->is(Op::kBranch)) return std::nullopt;
  Comparison taken = Comparison::of(*from.terminator());
  return from.successors.front() == &block ? taken : taken.negated();
}

}  // namespace bromo::compiler
