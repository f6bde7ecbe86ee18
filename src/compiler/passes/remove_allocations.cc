// Partial escape analysis, after Stadler, Würthinger and Mössenböck (2014).
//
// Nobody can tell whether an object exists until a reference to it leaves this code. Until then its fields
// are SSA values, its lock is nobody else's to take, and frame states describe it for deoptimisation to make.
//
//   p = new Point(x, y);                    if (rare) { sink = new Point(x, y); return 0; }
//   if (rare) { sink = p; return 0; }  =>   return x + y;
//   return p.x + p.y;
//
// Each walk assumes the best of every object. Where that fails it notes why, and the graph is walked again.
#include <algorithm>

#include "compiler/passes/escape_walk.h"
#include "compiler/passes/passes.h"
#include "model/class.h"

namespace bromo::compiler {
namespace escape {
namespace {

// They keep the pass linear in the size of the graph.
constexpr size_t kMaxAllocations = 192;
constexpr size_t kMaxObjects = 256;
constexpr int64_t kMaxLength = 32;

bool is_removable(const Node& node) {
  if (node.on_throw == OnThrow::kEdge) return false;
  if (node.is(Op::kNewArray)) {
    const Node& length = *node.input(0);
    return length.is_constant() && length.bits >= 0 && length.bits <= kMaxLength;
  }
  return node.is(Op::kBox) || (node.is(Op::kNewInstance) && node.klass->kind == ObjectKind::kInstance);
}

}  // namespace

Objects::Objects(Graph& graph) : by_node_(graph.node_count()) {
  all_.reserve(kMaxObjects);
  for (Block* block : graph.blocks()) {
    for (Node* node : block->nodes) {
      if (is_removable(*node) && all_.size() < kMaxAllocations) add(node, node);
    }
  }
}

bool Objects::any_left() const {
  return std::any_of(all_.begin(), all_.end(), [](const Object& object) { return !object.escapes; });
}

Object* Objects::of(const Node* node) {
  Object* object = node->id < by_node_.size() ? by_node_[node->id] : nullptr;
  return object != nullptr && !object->escapes ? object : nullptr;
}

Object* Objects::add(Node* node, Node* allocation) {
  if (by_node_[node->id] == nullptr && all_.size() < kMaxObjects) {
    all_.push_back({.node = node, .allocation = allocation, .index = static_cast<uint32_t>(all_.size())});
    by_node_[node->id] = &all_.back();
  }
  return of(node);
}

void Objects::escape(Object& object) {
  if (std::exchange(object.escapes, true)) return;
  has_news_ = true;
  for (Object* dependent : object.dependents) escape(*dependent);
}

void Objects::note_change(Object& object, const Loop* loop, MemoryAccess field) {
  has_news_ = true;
  for (; loop != nullptr; loop = loop->parent) object.changed_in_loop.emplace_back(loop, field);
}

}  // namespace escape

void remove_allocations(Graph& graph) {
  constexpr int kMaxWalks = 10;
  escape::Objects objects(graph);
  for (int count = 0; count < kMaxWalks && objects.any_left(); ++count) {
    escape::Walk walk(graph, objects);
    walk.run();
    if (objects.take_news()) continue;
    walk.commit();
    graph.apply_replacements();
    return remove_redundant_phis(graph);
  }
}

}  // namespace bromo::compiler
