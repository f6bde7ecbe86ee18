#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/passes/editing.h"

// The inside of remove_allocations().
namespace bromo::compiler::escape {

// An allocation that may be removed, or a phi of such allocations. What walks learn about it only ever grows.
struct Object {
  Node* node;
  Node* allocation;  // Gives its class and length. For a phi, that of its first input.
  uint32_t index;
  bool escapes = false;
  std::vector<Object*> dependents;  // They escape if it does: it holds them, or meets them at a phi.
  std::vector<std::pair<const Loop*, MemoryAccess>> changed_in_loop;
};

// What all the walks over one graph share.
class Objects {
 public:
  explicit Objects(Graph& graph);

  bool any_left() const;
  size_t size() const { return all_.size(); }
  Object& operator[](size_t index) { return all_[index]; }
  // Null if the node is no candidate, or is known to escape.
  Object* of(const Node* node);
  Object* add(Node* node, Node* allocation);
  void escape(Object& object);
  void note_change(Object& object, const Loop* loop, MemoryAccess field);

  // Whether anything was learnt since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

 private:
  std::vector<Object> all_;  // Never reallocated.
  std::vector<Object*> by_node_;
  bool has_news_ = false;
};

struct Field {
  MemoryAccess access;
  Node* value;
};

// An object at one point. It never changes, so paths that agree share it.
struct Contents {
  std::span<Field> fields;  // The rest are zero.
  Node* real = nullptr;     // Its allocation, once this path has made it after all.

  Node* at(int32_t offset) const;
};

// All objects at one point.
struct Heap {
  // By Object::index. Null where paths have disagreed about an object, or a phi has taken its place.
  std::vector<const Contents*> contents;
  std::vector<Object*> locks;  // Those removed, outermost first.
  // A state since which nothing has happened that the program could see.
  FrameState* resumable = nullptr;
};

// One pass over the graph that takes every object not yet known to escape to be removable. It changes nothing
// until commit(), which is allowed only if it has learnt nothing new.
class Walk {
 public:
  Walk(Graph& graph, Objects& objects);
  void run();
  void commit();

  // For Substitution: what a frame state holds in place of the value.
  Node* operator()(Node* value);

 private:
  struct Snapshot {
    Node* node = nullptr;  // Null while it is being made.
    uint32_t epoch = 0;
    uint32_t size = 0;
  };
  // A field's phi at a loop header, which waits for the back edges.
  struct OpenPhi {
    Object* object;
    MemoryAccess access;
    Node* phi;
  };
  struct BlockResult {
    explicit BlockResult(std::pmr::memory_resource* arena) : nodes(arena) {}

    Heap at_start;  // Only of a loop header.
    Heap at_end;
    List<Node*> nodes;
    std::vector<Node*> new_phis;
    std::vector<OpenPhi> open_phis;
  };

  // In escape_joins.cc.
  void enter_join();
  void enter_loop();
  void close_loop(Block* header);
  void take_phi_inputs(Block* join, size_t edge, Heap& heap, std::vector<const Contents*>& taken);
  void find_object_phis(size_t edges);
  const Contents* merge(std::span<const Contents* const> versions, std::span<Heap> heaps);
  const Contents* open(Object& object, const Contents& on_entry);
  void close(Block* header, Object& object, const Contents* at_end, size_t edge);
  void agree_on_locks(const Heap& a, const Heap& b);
  Node* phi_input(Node* value, const Heap& heap);
  Node* new_phi(Type type, std::span<Node* const> inputs);

  // In escape_walk.cc.
  void visit(Node* node);
  bool absorb(Node* node, Object& object, const Contents& contents);
  bool absorb_access(Node* node, Object& object, const Contents& contents);
  bool fold_identity_test(Node* node);
  void rewrite_state(FrameState*& state);
  Node* real_value(Node* value);
  Node* materialize(Object& object);
  Node* snapshot(Object& object, const Contents& contents);
  Node* narrow(Node* value, Width width);
  Node* emit(Node* node);

  Node* value_of(Node* node) const {
    return node->id < values_.size() && values_[node->id] ? values_[node->id] : node;
  }
  // Null unless the value is an object that does not exist at that point.
  Object* virtual_object(Node* value, const Heap& heap);
  const Contents* with_field(const Contents& contents, Field field);
  void set_contents(const Object& object, const Contents* contents);
  Node* zero(MemoryAccess access) { return graph_.constant(type_of(access.width), 0); }
  void patch(Node*& input, Node* value);

  Graph& graph_;
  Objects& objects_;
  Block* block_ = nullptr;
  Heap heap_;
  std::vector<BlockResult> results_;  // By block id.
  std::vector<Node*> values_;         // By node id: what a removed load gives.
  std::vector<float> made_frequency_;
  std::vector<Snapshot> snapshots_;
  uint32_t epoch_ = 1;  // Snapshots last while it stays the same.
  uint32_t snapshot_size_ = 0;
  Substitution substitution_;
  std::vector<std::pair<Node**, Node*>> input_patches_;
  std::vector<std::pair<FrameState**, FrameState*>> state_patches_;
};

// Whether two accesses are of one field, or have no byte in common.
bool are_compatible(MemoryAccess a, MemoryAccess b);

}  // namespace bromo::compiler::escape
