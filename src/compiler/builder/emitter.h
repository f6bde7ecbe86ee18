#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "compiler/ir/reducer.h"

namespace bromo::compiler {

// The open end of a way through the code. Without a block, nothing comes this way.
struct Path {
  Block* block = nullptr;
  MemoryVersions memory;

  explicit operator bool() const { return block != nullptr; }
};

// One way of arriving at a value.
struct Outcome {
  Path path;
  Node* value;
};
using Outcomes = std::vector<Outcome>;

// A Reducer that also makes control flow.
//
// Folding can end the current path at any guard or fork. What is emitted after that lands in a block outside
// the graph, so callers need not ask at every step whether they are still reachable.
class Emitter : public Reducer {
 public:
  explicit Emitter(Graph& graph);

  bool is_reachable() const { return reachable_; }
  // Sets the current path aside, to be resumed or joined.
  Path leave();
  void resume(const Path& path);
  // Returns the path on which the comparison holds, and goes on along the other.
  Path fork(Comparison comparison, float probability);
  // Ends the path with a terminator that has no successor.
  void end(Node* terminator);
  // Ends the current block with a terminator, and gives it that many new successors.
  std::vector<Path> split(Node* terminator, size_t successors);

  // Goes on where live paths meet.
  void join(std::span<const Path* const> paths);
  // For the paths just joined: their values, in the same order, as one. Null if they differ in type.
  Node* phi(std::span<Node* const> values);
  void finish(Outcomes& outcomes, Node* value = nullptr);
  Node* join(const Outcomes& outcomes);
  // Joins the current path with one other.
  void rejoin(const Path& other);
  Node* rejoin(Node* value, const Path& other, Node* other_value);
  // Goes on in a new block that back edges may later jump to.
  Block* begin_loop();
  void jump_back(Block* header);

  Node* int_constant(int32_t value) const { return graph().int_constant(value); }
  Comparison is_null(Node* object) const { return {Condition::kEqual, object, graph().null()}; }
  Comparison is_true(Node* flag) const { return {Condition::kNotEqual, flag, int_constant(0)}; }
  Comparison has_class(Node* object, Class* klass);
  Comparison is_instance(Node* object, Class* klass);
  Node* truth_of(Comparison comparison) { return select(comparison, int_constant(1), int_constant(0)); }

  // A null index is none.
  Node* access(Op op, Type type, Node* base, Node* index, MemoryAccess how,
               std::initializer_list<Node*> values = {});
  Node* load(Node* base, Node* index, MemoryAccess how, RefType type = {});
  void store(Node* base, Node* index, MemoryAccess how, Node* value);
  Node* class_of(Node* object) { return add(Op::kClassOf, Type::kInt, {object}); }
  Node* call_leaf(x64::Entry entry, Type type, std::initializer_list<Node*> arguments);

 private:
  Block* new_successor(Block* from);
  void become_unreachable();

  bool reachable_ = true;
};

}  // namespace bromo::compiler
