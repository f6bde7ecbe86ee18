#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "compiler/ir/facts.h"
#include "compiler/ir/graph.h"

namespace bromo::compiler {

// When each part of memory was last written. Aliases share buckets, which only loses precision.
struct MemoryVersions {
  static constexpr size_t kBuckets = 64;
  static size_t bucket_of(Alias alias) { return static_cast<size_t>(alias) % kBuckets; }

  std::array<uint32_t, kBuckets> written_at{};
};

// The buckets that a node may write, as a bit set.
uint64_t written_buckets(const Node& node);

// Appends nodes to blocks, unless something cheaper has the same value. It folds constants, applies
// identities, numbers values, forwards stores to loads and drops guards that cannot fail:
//
//   p.x = 4; return a / p.x + a / 4;   becomes   p.x = 4; t = (a + (a >> 31 >>> 30)) >> 2; return t + t;
//
// Blocks are entered in reverse postorder, each with its dominator set. The builder sends every node through
// here, and number_values() does so again once the loops are known.
class Reducer {
 public:
  Reducer(Graph& graph, Facts::Loops loops) : graph_(graph), facts_(graph, loops) {}

  void enter(Block* block, const MemoryVersions& memory) {
    block_ = block;
    memory_ = memory;
  }
  // Goes on in a successor, with memory as it is.
  void enter(Block* block) { block_ = block; }
  Graph& graph() const { return graph_; }
  Block* block() const { return block_; }
  const MemoryVersions& memory() const { return memory_; }
  // At a join: keeps only what `other` agrees with.
  void merge_memory(const MemoryVersions& other);
  void forget_memory(uint64_t buckets);

  // Returns the node's value: itself, now appended, or another. A needless guard or store is left out.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) {
    return add(graph_.new_node(op, type, inputs));
  }
  Node* binary(Op op, Node* a, Node* b) { return add(op, a->type, {a, b}); }
  Node* binary(Op op, Node* a, int64_t b);
  Node* convert(Node* value, Type to) { return add(Op::kConvert, to, {value}); }
  Node* select(Comparison comparison, Node* if_true, Node* if_false);
  // What a load of that width gives after a store of the value.
  Node* narrow(Node* value, Width width);

  std::optional<bool> decide(Comparison& comparison) const { return facts_.decide(comparison, block_); }
  void assume(Comparison comparison) { facts_.assume(comparison, block_); }
  void assume_type(Node* object, RefType type) { facts_.assume_type(object, type, block_); }
  RefType type_of(const Node* object) const { return facts_.type_of(object, block_); }
  Range range_of(const Node* value) const { return facts_.range_of(value, block_); }
  const Facts& facts() const { return facts_; }

 private:
  // `value` is the result of `key`, a node or the load that matches a store, where `from` dominates.
  struct Entry {
    const Node* key;
    Node* value;
    const Block* from;
    uint32_t version;
    uint32_t hash;
    uint32_t next;
  };

  Node* add_load(Node* load);
  Node* add_store(Node* store);
  Node* known_content(const Node& access);
  uint32_t version_of(Alias alias) const;
  Node* find(const Node& key, uint32_t version) const;
  void remember(const Node& key, uint32_t version, Node* value);

  // In simplify.cc. They return null if they know nothing better, but may put the node in canonical form.
  Node* simplify(Node& node);
  Node* simplify_arithmetic(Node& node);
  Node* simplify_bitwise(Node& node);
  Node* simplify_shift(Node& node);
  Node* simplify_division(Node& node);
  Node* simplify_conversion(Node& node);
  Node* simplify_select(Node& node);
  Node* simplify_subtype_test(Node& node);
  Node* divide_by_constant(Node* dividend, int64_t divisor);

  Graph& graph_;
  Facts facts_;
  Block* block_ = nullptr;
  MemoryVersions memory_;
  uint32_t clock_ = 0;
  std::vector<uint32_t> allocated_at_;   // By node id.
  std::vector<Entry> entries_{Entry{}};  // Index 0 ends a chain.
  std::vector<uint32_t> chains_ = std::vector<uint32_t>(256);
};

}  // namespace bromo::compiler
