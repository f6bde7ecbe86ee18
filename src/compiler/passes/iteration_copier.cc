#include "compiler/passes/iteration_copier.h"

#include "compiler/passes/counted_loop.h"
#include "compiler/passes/editing.h"

namespace bromo::compiler {

void IterationCopier::start(const Values& values) {
  for (size_t i = 0; i < values.size(); ++i) copies_[loop_.header->phis[i]->id] = values[i];
}

Node* IterationCopier::copy_of(Node* node) const {
  return is_invariant(node, loop_) ? node : copies_[node->id];
}

FrameState* IterationCopier::copy_of(FrameState* state) const {
  auto map = [&](Node* value) { return copy_of(value); };
  return Substitution(graph_, map)(state);
}

Node* IterationCopier::copy_node(const Node* node, Block* block) {
  Node* copy = copies_[node->id] = graph_.clone(*node);
  copy->block = block;
  for (Node*& input : copy->inputs) input = copy_of(input);
  copy->state = copy_of(copy->state);
  return copy;
}

Block* IterationCopier::copy(Block* first, Values& values, const Node* passed_test, Leave leave) {
  const Block* header = loop_.header;
  start(values);
  std::vector<Block*> blocks{first};
  while (blocks.size() < loop_.blocks.size()) blocks.push_back(graph_.new_block());
  Block* next = graph_.new_block();
  auto copy_of_block = [&](const Block* block) { return blocks[block->id - header->id]; };

  for (const Block* block : loop_.blocks) {
    Block* copy = copy_of_block(block);
    if (block != header) {
      for (const Block* from : block->predecessors) copy->predecessors.push_back(copy_of_block(from));
      for (const Node* phi : block->phis) copy->phis.push_back(copy_node(phi, copy));
    }
    for (const Node* node : block->nodes) {
      if (node != passed_test && !node->is(Op::kPoll)) copy->nodes.push_back(copy_node(node, copy));
    }
    bool is_test = block->terminator() == passed_test;
    if (is_test) append(copy, graph_.new_node(Op::kJump, Type::kVoid));
    for (Block* successor : block->successors) {
      if (loop_.contains(successor)) {
        copy->successors.push_back(successor == header ? next : copy_of_block(successor));
      } else if (!is_test) {
        leave(copy, successor);
      }
    }
  }

  for (const Block* latch : std::span(header->predecessors).subspan(1))
    next->predecessors.push_back(copy_of_block(latch));
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<Node*> inputs;
    for (Node* input : header->phis[i]->inputs.subspan(1)) inputs.push_back(copy_of(input));
    values[i] = inputs.size() == 1 ? inputs.front() : add_phi(graph_, next, inputs.front()->type, inputs);
  }
  return next;
}

void IterationCopier::peel(int count, const Node* passed_test, Leave leave) {
  Block* header = loop_.header;
  Block* block = graph_.split_edge(preheader_of(loop_), header);
  block->nodes.clear();
  block->successors.clear();
  Values values;
  for (const Node* phi : header->phis) values.push_back(phi->input(0));
  for (int i = 0; i < count; ++i) block = copy(block, values, passed_test, leave);
  append(block, graph_.new_node(Op::kJump, Type::kVoid));
  block->successors.push_back(header);
  header->predecessors.front() = block;
  for (size_t i = 0; i < values.size(); ++i) header->phis[i]->inputs[0] = values[i];
}

}  // namespace bromo::compiler
