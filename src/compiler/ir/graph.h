#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory_resource>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "compiler/ir/op.h"
#include "model/method.h"
#include "model/profile.h"
#include "support/function_ref.h"

namespace bromo::x64 {
enum class Entry : uint16_t;
}

namespace bromo::compiler {

struct Block;
struct Node;
struct KnownObject;  // compiler/vm_view.h

// Everything in a graph lives in its arena and is freed with it; no destructor runs.
template <typename T>
using List = std::pmr::vector<T>;

enum class Width : uint8_t { kInt8, kUint8, kInt16, kUint16, kInt32, kInt64, kFloat, kDouble, kRef };

// Two accesses can touch the same memory only if their aliases are equal or one of them is kAny.
enum class Alias : uint16_t {
  kArrayLength,
  kImmutable,  // Written at most once, before any read.
  kAny,
  kFirstArray,                    // Plus the element's Width.
  kFirstField = kFirstArray + 9,  // Numbered as the compilation meets them.
};

constexpr bool is_immutable(Alias alias) { return alias <= Alias::kImmutable; }

constexpr Type type_of(Width width) {
  constexpr Type kTypes[] = {Type::kInt, Type::kLong, Type::kFloat, Type::kDouble, Type::kRef};
  return kTypes[width <= Width::kInt32 ? 0 : static_cast<int>(width) - static_cast<int>(Width::kInt32)];
}

struct MemoryAccess {
  int32_t offset;
  Alias alias;
  Width width;
  uint8_t shift;

  bool operator==(const MemoryAccess&) const = default;
};

struct CallTarget {
  Method* method;  // As resolved, unless the call is direct.
  Dispatch dispatch;
};

// Why code leaves for the interpreter, and the bytecode whose profile is to remember it. That need not be
// where the frame state resumes: a check may have been hoisted.
struct Trap {
  Method* method;
  uint16_t bci;
  TrapReason reason;
};

// A word of a method's profile.
struct Counter {
  Profile* profile;
  uint32_t offset;  // In bytes.
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;
  float probability;
};

struct SwitchCases {
  const SwitchCase* sorted;
  uint32_t count;
};

// Where a removed object's fields go when deoptimisation allocates it: one access for each input.
struct VirtualObject {
  Class* klass;
  int32_t length;  // Of an array.
  std::span<const MemoryAccess> fields;
  // As from valueOf(). One more input follows the field: the cache, an array that starts at -128.
  bool is_box = false;
};

// What becomes of an exception that a node throws.
enum class OnThrow : uint8_t {
  kUnwind,      // No scope of this frame has a handler or a lock: it goes to the caller.
  kEdge,        // To the landing pad of the Try that follows.
  kDeoptimize,  // Not expected: the interpreter takes over the frame, and throws it there. The trap is
                // TrapReason::kException, at bytecode 0 of the compiled method.
};

// One interpreter frame's worth of values. States are immutable to the back end, and shared.
//
// The state of a Call, and every `caller`, stands inside the invoke at `bci`, with the arguments popped.
// Any other state stands before the bytecode at `bci`, which the interpreter then executes.
struct FrameState {
  FrameState* caller;  // The scope that this one was inlined into.
  Method* method;
  uint16_t bci;
  uint16_t local_count;
  uint16_t lock_count;  // Entries that this scope has on the lock stack, a synchronized method's included.
  uint32_t mark;        // Scratch, for walks that visit a shared state once.
  // The locals, then the operand stack from its bottom, by JVM slot. Null where a slot is dead, and in the
  // second slot of a long or double.
  std::span<Node*> values;
  // Innermost scope only: that many more values follow, the VirtualObjects whose locks were removed,
  // outermost first. They are the top of the frame's locks, and count in lock_count.
  uint16_t removed_lock_count = 0;

  std::span<Node*> locals() const { return values.first(local_count); }
  std::span<Node*> stack() const {
    return values.subspan(local_count, values.size() - local_count - removed_lock_count);
  }
  std::span<Node*> removed_locks() const { return values.last(removed_lock_count); }
};

// What is known of a reference wherever it is used.
struct RefType {
  Class* klass = nullptr;  // A supertype of the object's class, if any is known.
  bool exact = false;
  bool non_null = false;
};

// An operation and the value that it defines. There are no use lists: a pass calls replace_with(), and
// Graph::apply_replacements() then rewrites all users in one sweep.
struct Node {
  Op op;
  Type type;
  Condition condition = Condition::kEqual;
  OnThrow on_throw : 7 = OnThrow::kUnwind;
  bool is_unlogged : 1 = false;  // A Load or Store that snapshot marking need not hear of.
  uint32_t id;                   // Below Graph::node_count(), for side tables.
  std::span<Node*> inputs;
  Block* block = nullptr;
  FrameState* state = nullptr;
  Node* replacement = nullptr;
  RefType ref_type;
  union {
    uint64_t payload[2] = {};
    int64_t bits;
    uint32_t slot;
    float probability;  // That a Branch takes successor 0.
    const KnownObject* object;
    Class* klass;
    MemoryAccess access;
    CallTarget call;
    x64::Entry entry;
    Trap trap;
    Counter counter;
    SwitchCases cases;
    const VirtualObject* virtual_object;
  };

  const Effects& effects() const { return effects_of(op); }
  bool is(Op other) const { return op == other; }
  bool is_constant() const { return op == Op::kConstant; }
  bool is_constant(int64_t value) const { return op == Op::kConstant && bits == value; }
  Node* input(size_t index) const { return inputs[index]; }

  void replace_with(Node* other) { replacement = other; }
  Node* resolved() {
    Node* node = this;
    while (node->replacement != nullptr) node = node->replacement;
    return node;
  }
};

// A natural loop. The graph is always reducible, and a header's first predecessor is its only way in.
struct Loop {
  Block* header;
  Loop* parent;
  uint32_t depth;       // 1 for an outermost loop.
  List<Block*> blocks;  // In reverse postorder, those of inner loops included.

  bool contains(const Block* block) const;
};

struct Block {
  Block(uint32_t number, std::pmr::memory_resource* arena)
      : id(number), phis(arena), nodes(arena), predecessors(arena), successors(arena) {}

  uint32_t id;          // Its index in Graph::blocks(), once analyze_control_flow() has run.
  float frequency = 1;  // Executions for each entry into the code. See estimate_frequencies().
  List<Node*> phis;
  List<Node*> nodes;  // The last is the terminator.
  List<Block*> predecessors;
  List<Block*> successors;  // No block appears twice.
  // For a loop header: the state on entering it, in terms of its phis. Hoisted guards derive theirs from it.
  FrameState* entry_state = nullptr;

  // Set by analyze_control_flow().
  Block* dominator = nullptr;
  Block* far_dominator = nullptr;  // A skew-binary jump pointer, which makes dominates() logarithmic.
  uint32_t dominator_depth = 0;
  Loop* loop = nullptr;  // The innermost.

  Node* terminator() const { return nodes.back(); }
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  uint32_t loop_depth() const { return loop != nullptr ? loop->depth : 0; }
  void set_dominator(Block* parent);
  bool dominates(const Block* other) const;
  size_t predecessor_index(const Block* predecessor) const;
  // Drops that edge's place among the predecessors, and its input of each phi.
  void remove_predecessor(const Block* predecessor);
};

// A method in SSA form, on a control-flow graph.
//
// As the back end receives it: blocks() is in reverse postorder with each loop contiguous, its header first;
// no edge is critical, so a landing pad has one predecessor; no replacement is pending; and no node is dead.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  std::pmr::memory_resource* arena() { return &arena_; }

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (arena_.allocate(sizeof(T), alignof(T))) T{std::forward<Args>(args)...};
  }

  template <typename T>
  std::span<T> make_array(size_t count) {
    T* first = static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T)));
    for (size_t i = 0; i < count; ++i) new (first + i) T();
    return {first, count};
  }

  Block* entry() const { return blocks_.front(); }
  List<Block*>& blocks() { return blocks_; }
  const List<Block*>& blocks() const { return blocks_; }
  List<Loop*>& loops() { return loops_; }  // Outer ones first.
  const List<Loop*>& loops() const { return loops_; }
  uint32_t node_count() const { return node_count_; }

  Block* new_block(float frequency = 1);
  // The node is in no block yet.
  Node* new_node(Op op, Type type, std::span<Node* const> inputs);
  Node* new_node(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return new_node(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* clone(const Node& node);
  FrameState* clone(const FrameState& state);
  void append_input(Node* node, Node* input);

  // Floating nodes are unique: equal constants are the same node.
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int32_t value) { return constant(Type::kInt, value); }
  Node* long_constant(int64_t value) { return constant(Type::kLong, value); }
  Node* null() { return constant(Type::kRef, 0); }
  Node* class_constant(Class* klass);
  Node* object_constant(const KnownObject* object, Class* klass);
  Node* thread();

  // Puts an empty block on an edge.
  Block* split_edge(Block* from, Block* to);

  // Points every input and frame state at its replacement, and drops the replaced nodes from their blocks.
  void apply_replacements();

  // A value for FrameState::mark that no state has yet.
  uint32_t new_mark() { return ++last_mark_; }

 private:
  Node* floating(Op op, Type type, uint64_t payload);

  std::pmr::monotonic_buffer_resource arena_{size_t{32} * 1024};
  List<Block*> blocks_{&arena_};
  List<Loop*> loops_{&arena_};
  List<Node*> floating_{&arena_};  // An open hash table.
  uint32_t floating_count_ = 0;
  uint32_t node_count_ = 0;
  uint32_t last_mark_ = 0;
};

inline void link(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

Block* common_dominator(Block* a, Block* b);

inline Node* append(Block* block, Node* node) {
  node->block = block;
  block->nodes.push_back(node);
  return node;
}

// Visits the live values of a state and its callers. A VirtualObject is visited, and then its fields.
void for_each_value(const FrameState* state, FunctionRef<void(Node*)> visit);

// For each node id, how many inputs and frame states' slots name it.
std::vector<uint32_t> count_uses(Graph& graph);

}  // namespace bromo::compiler
