#include <algorithm>
#include <utility>

#include "compiler/builder/value_types.h"
#include "compiler/ir/analysis.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr int kLowestCached = -128;

// Moves the nodes after that position, and the ways out, to a new block.
Block* split_after(Graph& graph, Block* block, size_t position) {
  Block* rest = graph.new_block();
  for (size_t i = position + 1; i < block->nodes.size(); ++i) append(rest, block->nodes[i]);
  block->nodes.resize(position + 1);
  rest->successors.swap(block->successors);
  for (Block* successor : rest->successors)
    successor->predecessors[successor->predecessor_index(block)] = rest;
  return rest;
}

// The box is the last node of `block`.
void expand(Graph& graph, Block* block, Block* rest) {
  Node* box = block->nodes.back();
  block->nodes.pop_back();
  Node* value = box->input(0);
  Node* cache = box->input(1);
  auto load = [&](Block* where, Node* index, MemoryAccess access) {
    Node* node = append(where, graph.new_node(Op::kLoad, type_of(access.width), {cache, index}));
    node->access = access;
    return node;
  };
  Node* index = append(
      block, graph.new_node(Op::kAdd, value->type, {value, graph.constant(value->type, -kLowestCached)}));
  Node* length = load(block, graph.int_constant(0), kLengthAccess);
  if (value->type == Type::kLong) length = append(block, graph.new_node(Op::kConvert, Type::kLong, {length}));
  Block* cached = graph.new_block();
  Block* fresh = graph.new_block();
  end_with_branch(graph, block, {Condition::kBelow, index, length}, 0.4f, cached, fresh);

  Node* element = load(cached, index, element_access(ValueType::kReference));
  end_with_jump(graph, cached, rest);

  Node* object = append(fresh, graph.clone(*box));
  object->op = Op::kNewInstance;
  object->inputs = {};
  append_store(graph, fresh, fresh->nodes, object, box_field(value->type), value);
  end_with_jump(graph, fresh, rest);

  Node* results[] = {element, object};
  box->replace_with(add_phi(graph, rest, Type::kRef, results));
  box->replacement->ref_type = box->ref_type;
}

}  // namespace

void expand_boxes(Graph& graph) {
  const size_t count = graph.blocks().size();
  for (size_t id = 0; id < count; ++id) {
    Block* block = graph.blocks()[id];
    for (size_t i = block->nodes.size(); i-- > 0;) {
      if (block->nodes[i]->is(Op::kBox)) expand(graph, block, split_after(graph, block, i));
    }
  }
  if (graph.blocks().size() == count) return;
  analyze_control_flow(graph);
  graph.apply_replacements();
}

}  // namespace bromo::compiler
