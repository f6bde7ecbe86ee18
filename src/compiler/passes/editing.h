#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "compiler/ir/facts.h"
#include "compiler/ir/graph.h"
#include "model/object.h"
#include "support/function_ref.h"

namespace bromo::compiler {

// Rewrites frame states in terms of other values. States and VirtualObjects are shared, so those that would
// change are copied, once each: an object that two scopes name is still one object.
//
// `map` must give the same answers for as long as this lives, or until forget().
class Substitution {
 public:
  Substitution(Graph& graph, FunctionRef<Node*(Node*)> map) : graph_(graph), map_(map) {}

  FrameState* operator()(FrameState* state);
  Node* operator()(Node* value);
  void forget();

 private:
  Graph& graph_;
  FunctionRef<Node*(Node*)> map_;
  std::unordered_map<const FrameState*, FrameState*> states_;
  std::unordered_map<const Node*, Node*> objects_;
};

// Asks for a value in place of each input and each value of a state. A phi uses its inputs in its
// predecessors.
void rewrite_uses(Graph& graph, FunctionRef<Node*(Node* value, const Block* where)> rewrite);

// Adds a phi to a block.
Node* add_phi(Graph& graph, Block* block, Type type, std::span<Node* const> inputs);

// Puts a node just before the block's terminator.
Node* insert_at_end(Block* block, Node* node);

// Ends `from`, which has no terminator yet.
void end_with_jump(Graph& graph, Block* from, Block* to);
void end_with_branch(Graph& graph, Block* from, Comparison test, float probability, Block* if_true,
                     Block* if_false);

// Appends the store of a value at a constant offset, with its barrier.
void append_store(Graph& graph, Block* block, List<Node*>& nodes, Node* object, MemoryAccess access,
                  Node* value);

inline constexpr MemoryAccess kLengthAccess{kArrayLengthOffset, Alias::kArrayLength, Width::kInt32, 0};

// The only field of an Integer or Long.
constexpr MemoryAccess box_field(Type type) {
  return {sizeof(uint64_t), Alias::kImmutable, type == Type::kLong ? Width::kInt64 : Width::kInt32, 0};
}

// Of two loads or stores.
inline bool has_same_place(const Node& a, const Node& b) {
  return a.input(0) == b.input(0) && a.input(1) == b.input(1) && a.access == b.access;
}

// What holds in a block because of the branch that is its only way in.
std::optional<Comparison> condition_on_entry(const Block& block);

}  // namespace bromo::compiler
