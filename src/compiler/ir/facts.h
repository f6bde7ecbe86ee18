#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace bromo::compiler {

struct Comparison {
  Condition condition;
  Node* a;
  Node* b;

  static Comparison of(const Node& node) { return {node.condition, node.input(0), node.input(1)}; }
  Comparison negated() const { return {negate(condition, a->type), a, b}; }
  Comparison commuted() const { return {commute(condition), b, a}; }
  void store_in(Node& node) const {
    node.condition = condition;
    node.inputs[0] = a;
    node.inputs[1] = b;
  }
};

// Signed bounds, both included.
struct Range {
  int64_t min;
  int64_t max;

  static Range of(Type type) {
    return type == Type::kLong ? Range{INT64_MIN, INT64_MAX} : Range{INT32_MIN, INT32_MAX};
  }
  static Range of(Width width);
  bool within(Range other) const { return min >= other.min && max <= other.max; }
  Range join(Range other) const { return {std::min(min, other.min), std::max(max, other.max)}; }
};

// What the guards and branches on the way to a block have shown about values.
//
// A fact hangs from the values that it is about, and counts wherever the block that learnt it dominates.
// So a forward walk needs no copying at forks and no merging at joins.
class Facts {
 public:
  // While a graph is being built, its loop phis still lack inputs.
  enum class Loops : uint8_t { kOpen, kClosed };

  Facts(Graph& graph, Loops loops) : graph_(graph), loops_(loops) {}

  void assume(Comparison comparison, const Block* from);
  void assume_type(Node* object, RefType type, const Block* from);

  // Puts the comparison in its simplest form, and gives its outcome if that is certain.
  std::optional<bool> decide(Comparison& comparison, const Block* at) const;
  Range range_of(const Node* value, const Block* at) const { return range_of(value, at, 0); }
  RefType type_of(const Node* object, const Block* at) const;
  bool is_null(const Node* object, const Block* at) const;

 private:
  // Its subject stands in `condition` to `other`; or, with no other, has `type`.
  struct Fact {
    const Block* from;
    const Fact* next;
    const Node* other;
    RefType type;
    Condition condition;
  };

  template <typename Visit>
  void for_each_fact(const Node* subject, const Block* at, Visit visit) const;
  void add(const Node* subject, Fact fact);
  void assume_about_class(Comparison comparison, const Block* from);

  std::optional<bool> canonicalize(Comparison& comparison) const;
  std::optional<bool> decide_references(Comparison comparison, const Block* at) const;
  std::optional<bool> decide_integers(Comparison comparison, const Block* at) const;
  unsigned possible_orders(const Node* a, const Node* b, bool as_unsigned, const Block* at) const;
  Range range_of(const Node* value, const Block* at, int depth) const;
  Range computed_range(const Node* value, const Block* at, int depth) const;
  Range phi_range(const Node* phi, const Block* at, int depth) const;

  Graph& graph_;
  Loops loops_;
  std::vector<const Fact*> facts_;  // By node id, the latest first.
};

// What holds of a value that has both types, or either.
RefType intersect(RefType a, RefType b);
RefType unite(RefType a, RefType b);
// An instance of `klass`, or null.
RefType instance_of(Class* klass);
// Whether an object of that type is an instance of `klass`, if its type says.
std::optional<bool> is_instance(RefType type, Class* klass);

}  // namespace bromo::compiler
