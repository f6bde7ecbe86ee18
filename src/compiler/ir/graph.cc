#include "compiler/ir/graph.h"

#include <algorithm>
#include <bit>

#include "support/check.h"

namespace bromo::compiler {
namespace {

Node** find_floating(List<Node*>& table, Op op, Type type, uint64_t payload) {
  size_t index = ((payload + static_cast<uint64_t>(type)) * 0x9e3779b97f4a7c15) >> 40;
  for (;; ++index) {
    Node*& node = table[index & (table.size() - 1)];
    if (node == nullptr || (node->payload[0] == payload && node->op == op && node->type == type))
      return &node;
  }
}

void resolve_all(std::span<Node*> values) {
  for (Node*& value : values) {
    if (value == nullptr) continue;
    value = value->resolved();
    if (value->is(Op::kVirtualObject)) resolve_all(value->inputs);
  }
}

void resolve_state(FrameState* state, uint32_t mark) {
  for (; state != nullptr && state->mark != mark; state = state->caller) {
    state->mark = mark;
    resolve_all(state->values);
  }
}

void visit_values(std::span<Node*> values, FunctionRef<void(Node*)> visit) {
  for (Node* value : values) {
    if (value == nullptr) continue;
    visit(value);
    if (value->is(Op::kVirtualObject)) visit_values(value->inputs, visit);
  }
}

}  // namespace

bool Loop::contains(const Block* block) const {
  if (block == nullptr) return false;
  const Loop* loop = block->loop;
  while (loop != nullptr && loop->depth > depth) loop = loop->parent;
  return loop == this;
}

void Block::set_dominator(Block* parent) {
  dominator = parent;
  if (parent == nullptr) {
    dominator_depth = 0;
    far_dominator = this;
    return;
  }
  dominator_depth = parent->dominator_depth + 1;
  Block* far = parent->far_dominator;
  bool equal_strides = parent->dominator_depth - far->dominator_depth ==
                       far->dominator_depth - far->far_dominator->dominator_depth;
  far_dominator = equal_strides ? far->far_dominator : parent;
}

bool Block::dominates(const Block* other) const {
  while (other->dominator_depth > dominator_depth) {
    other =
        other->far_dominator->dominator_depth >= dominator_depth ? other->far_dominator : other->dominator;
  }
  return other == this;
}

Block* common_dominator(Block* a, Block* b) {
  while (!a->dominates(b)) a = a->far_dominator->dominates(b) ? a->dominator : a->far_dominator;
  return a;
}

size_t Block::predecessor_index(const Block* predecessor) const {
  auto found = std::find(predecessors.begin(), predecessors.end(), predecessor);
  BROMO_CHECK(found != predecessors.end());
  return found - predecessors.begin();
}

void Block::remove_predecessor(const Block* predecessor) {
  auto index = static_cast<ptrdiff_t>(predecessor_index(predecessor));
  predecessors.erase(predecessors.begin() + index);
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + index, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

Block* Graph::new_block(float frequency) {
  Block* block = make<Block>(static_cast<uint32_t>(blocks_.size()), arena());
  block->frequency = frequency;
  blocks_.push_back(block);
  return block;
}

Node* Graph::new_node(Op op, Type type, std::span<Node* const> inputs) {
  Node* node = new (arena_.allocate(sizeof(Node) + inputs.size_bytes(), alignof(Node))) Node;
  node->op = op;
  node->type = type;
  node->id = node_count_++;
  node->inputs = {reinterpret_cast<Node**>(node + 1), inputs.size()};
  std::copy(inputs.begin(), inputs.end(), node->inputs.begin());
  return node;
}

Node* Graph::clone(const Node& node) {
  Node* copy = new_node(node.op, node.type, node.inputs);
  copy->condition = node.condition;
  copy->on_throw = node.on_throw;
  copy->is_unlogged = node.is_unlogged;
  copy->state = node.state;
  copy->ref_type = node.ref_type;
  std::copy_n(node.payload, 2, copy->payload);
  return copy;
}

FrameState* Graph::clone(const FrameState& state) {
  FrameState* copy = make<FrameState>(state);
  copy->values = make_array<Node*>(state.values.size());
  std::copy(state.values.begin(), state.values.end(), copy->values.begin());
  return copy;
}

void Graph::append_input(Node* node, Node* input) {
  std::span<Node*> inputs = make_array<Node*>(node->inputs.size() + 1);
  std::copy(node->inputs.begin(), node->inputs.end(), inputs.begin());
  inputs.back() = input;
  node->inputs = inputs;
}

Node* Graph::floating(Op op, Type type, uint64_t payload) {
  if (floating_count_ * 2 >= floating_.size()) {
    List<Node*> larger(std::max<size_t>(64, floating_.size() * 2), arena());
    for (Node* node : floating_) {
      if (node != nullptr) *find_floating(larger, node->op, node->type, node->payload[0]) = node;
    }
    floating_.swap(larger);
  }
  Node*& node = *find_floating(floating_, op, type, payload);
  if (node == nullptr) {
    node = new_node(op, type);
    node->payload[0] = payload;
    ++floating_count_;
  }
  return node;
}

Node* Graph::constant(Type type, int64_t bits) {
  if (slot_count(type) == 1) bits = static_cast<int32_t>(bits);
  return floating(Op::kConstant, type, bits);
}

Node* Graph::class_constant(Class* klass) {
  return floating(Op::kClassConstant, Type::kInt, std::bit_cast<uint64_t>(klass));
}

Node* Graph::object_constant(const KnownObject* object, Class* klass) {
  Node* node = floating(Op::kObjectConstant, Type::kRef, std::bit_cast<uint64_t>(object));
  node->ref_type = {.klass = klass, .exact = true, .non_null = true};
  return node;
}

Node* Graph::thread() { return floating(Op::kThread, Type::kLong, 0); }

Block* Graph::split_edge(Block* from, Block* to) {
  Block* middle = new_block(std::min(from->frequency, to->frequency));
  append(middle, new_node(Op::kJump, Type::kVoid));
  middle->predecessors.push_back(from);
  middle->successors.push_back(to);
  *std::find(from->successors.begin(), from->successors.end(), to) = middle;
  to->predecessors[to->predecessor_index(from)] = middle;
  return middle;
}

void Graph::apply_replacements() {
  uint32_t mark = new_mark();
  for (Block* block : blocks_) {
    resolve_state(block->entry_state, mark);
    for (List<Node*>* nodes : {&block->phis, &block->nodes}) {
      std::erase_if(*nodes, [](const Node* node) { return node->replacement != nullptr; });
      for (Node* node : *nodes) {
        resolve_all(node->inputs);
        resolve_state(node->state, mark);
      }
    }
  }
}

void for_each_value(const FrameState* state, FunctionRef<void(Node*)> visit) {
  for (; state != nullptr; state = state->caller) visit_values(state->values, visit);
}

std::vector<uint32_t> count_uses(Graph& graph) {
  std::vector<uint32_t> uses(graph.node_count());
  auto count = [&](Node* value) { ++uses[value->id]; };
  uint32_t mark = graph.new_mark();
  for (Block* block : graph.blocks()) {
    for (Node* phi : block->phis) visit_values(phi->inputs, count);
    for (Node* node : block->nodes) {
      visit_values(node->inputs, count);
      for (FrameState* state = node->state; state != nullptr && state->mark != mark; state = state->caller) {
        state->mark = mark;
        visit_values(state->values, count);
      }
    }
  }
  return uses;
}

}  // namespace bromo::compiler
