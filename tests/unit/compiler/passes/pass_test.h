#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "compiler/builder/emitter.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/check.h"
#include "compiler/ir/print.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"
#include "model/class.h"
#include "support/function_ref.h"

namespace bromo::compiler {

// Builds a small graph as the builder would, runs a pass on it and counts what is left.
class PassTest : public testing::Test {
 protected:
  static constexpr Alias field(int number) {
    return static_cast<Alias>(static_cast<int>(Alias::kFirstField) + number);
  }
  static constexpr MemoryAccess kX{8, Alias::kFirstField, Width::kInt32, 0};
  const MemoryAccess next_{12, field(1), Width::kRef, 0};
  const MemoryAccess other_{16, field(2), Width::kRef, 0};

  PassTest() { klass_.instance_size = 24; }

  Node* number(int32_t value) { return graph_.int_constant(value); }

  FrameState* state_with(std::initializer_list<Node*> values = {}) {
    auto* state = graph_.make<FrameState>();
    state->values = graph_.make_array<Node*>(values.size());
    std::copy(values.begin(), values.end(), state->values.begin());
    return state;
  }

  Node* add(Op op, Type type, std::initializer_list<Node*> inputs, FrameState* state) {
    Node* node = graph_.new_node(op, type, inputs);
    node->state = state;
    return append(emit_.block(), node);
  }

  Node* guard(Comparison comparison, std::initializer_list<Node*> live = {}) {
    Node* node = add(Op::kGuard, Type::kVoid, {comparison.a, comparison.b}, state_with(live));
    node->condition = comparison.condition;
    return node;
  }

  Node* allocate() {
    Node* node = graph_.new_node(Op::kNewInstance, Type::kRef);
    node->klass = &klass_;
    node->state = state_with();
    return emit_.add(node);
  }

  void call(std::initializer_list<Node*> arguments = {}) {
    add(Op::kCallRuntime, Type::kVoid, arguments, state_with());
    emit_.forget_memory(UINT64_MAX);
  }

  void give(Node* result) { emit_.end(graph_.new_node(Op::kReturn, Type::kVoid, {result})); }

  // for (i = 0; i < limit; i++) body(i);
  void loop(Node* limit, FunctionRef<void(Node*)> body, float exit_probability = 0.01f) {
    Block* header = emit_.begin_loop();
    Node* zero = number(0);
    Node* i = add_phi(graph_, header, Type::kInt, {&zero, 1});
    header->entry_state = state_with({i});
    add(Op::kPoll, Type::kVoid, {}, header->entry_state);
    Path done = emit_.fork({Condition::kGreaterEqual, i, limit}, exit_probability);
    body(i);
    graph_.append_input(i, emit_.binary(Op::kAdd, i, 1));
    emit_.jump_back(header);
    emit_.resume(done);
  }

  void run(void (*pass)(Graph&)) {
    if (emit_.is_reachable()) give(n_);
    analyze_control_flow(graph_);
    estimate_frequencies(graph_);
    pass(graph_);
    ASSERT_EQ(find_fault(graph_), std::nullopt) << print(graph_);
  }

  // Those at least that deep in loops.
  std::vector<Node*> all(Op op, uint32_t depth = 0) const {
    std::vector<Node*> found;
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes) {
        if (node->is(op) && block->loop_depth() >= depth) found.push_back(node);
      }
    }
    return found;
  }
  size_t count(Op op, uint32_t depth = 0) const { return all(op, depth).size(); }

  Class klass_;
  Graph graph_;
  Emitter emit_{graph_};
  Node* const n_ = emit_.add(Op::kParameter, Type::kInt, {});
  Node* const p_ = emit_.add(Op::kParameter, Type::kRef, {});
  Node* const q_ = emit_.add(Op::kParameter, Type::kRef, {});
  const Comparison is_positive_{Condition::kGreater, n_, number(0)};
};

}  // namespace bromo::compiler
