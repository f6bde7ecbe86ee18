#include "compiler/builder/emitter.h"

#include <algorithm>

namespace bromo::compiler {

Emitter::Emitter(Graph& graph) : Reducer(graph, Facts::Loops::kOpen) {
  Block* entry = graph.new_block();
  entry->set_dominator(nullptr);
  enter(entry);
}

void Emitter::become_unreachable() {
  if (!reachable_) return;
  auto* limbo = graph().make<Block>(UINT32_MAX, graph().arena());
  limbo->set_dominator(block());
  enter(limbo);
  reachable_ = false;
}

Path Emitter::leave() {
  if (!reachable_) return {};
  Path path{block(), memory()};
  become_unreachable();
  return path;
}

void Emitter::resume(const Path& path) {
  BROMO_CHECK(!reachable_);
  if (!path) return;
  enter(path.block, path.memory);
  reachable_ = true;
}

Block* Emitter::new_successor(Block* from) {
  Block* successor = graph().new_block();
  link(from, successor);
  successor->set_dominator(from);
  return successor;
}

Path Emitter::fork(Comparison comparison, float probability) {
  if (!reachable_) return {};
  if (std::optional<bool> outcome = decide(comparison)) return *outcome ? leave() : Path{};
  Block* from = block();
  Node* branch = graph().new_node(Op::kBranch, Type::kVoid, {comparison.a, comparison.b});
  branch->condition = comparison.condition;
  branch->probability = probability;
  append(from, branch);
  enter(new_successor(from));
  assume(comparison);
  Path taken{block(), memory()};
  enter(new_successor(from));
  assume(comparison.negated());
  return taken;
}

void Emitter::end(Node* terminator) {
  append(block(), terminator);
  become_unreachable();
}

std::vector<Path> Emitter::split(Node* terminator, size_t successors) {
  std::vector<Path> paths(successors);
  if (!reachable_) return paths;
  for (Path& path : paths) path = {new_successor(block()), memory()};
  end(terminator);
  return paths;
}

void Emitter::join(std::span<const Path* const> paths) {
  if (paths.empty()) return;
  resume(*paths.front());
  if (paths.size() == 1) return;
  Block* meeting = graph().new_block();
  Block* dominator = paths.front()->block;
  for (const Path* path : paths) {
    append(path->block, graph().new_node(Op::kJump, Type::kVoid));
    link(path->block, meeting);
    dominator = common_dominator(dominator, path->block);
    if (path != paths.front()) merge_memory(path->memory);
  }
  meeting->set_dominator(dominator);
  enter(meeting);
}

Node* Emitter::phi(std::span<Node* const> values) {
  Node* first = values.front();
  bool differ = false;
  for (const Node* value : values) {
    if (value == nullptr || value->type != first->type) return nullptr;
    differ |= value != first;
  }
  if (!differ && (first->type != Type::kRef || values.size() == 1 || first->is_constant())) return first;

  std::optional<RefType> type;
  bool may_be_null = false;
  for (size_t i = 0; first->type == Type::kRef && i < values.size(); ++i) {
    may_be_null |= values[i]->is_constant();
    if (values[i]->is_constant()) continue;
    RefType on_edge = facts().type_of(values[i], block()->predecessors[i]);
    type = type ? unite(*type, on_edge) : on_edge;
  }
  if (type && may_be_null) type->non_null = false;
  if (!differ) {
    if (type->non_null && !type_of(first).non_null) assume_type(first, *type);
    return first;
  }
  Node* node = graph().new_node(Op::kPhi, first->type, values);
  node->ref_type = type.value_or(RefType{});
  node->block = block();
  block()->phis.push_back(node);
  return node;
}

void Emitter::finish(Outcomes& outcomes, Node* value) {
  if (reachable_) outcomes.push_back({leave(), value});
}

Node* Emitter::join(const Outcomes& outcomes) {
  if (outcomes.empty()) return nullptr;
  if (outcomes.size() == 1) {
    resume(outcomes.front().path);
    return outcomes.front().value;
  }
  std::vector<const Path*> paths;
  std::vector<Node*> values;
  for (const Outcome& outcome : outcomes) {
    paths.push_back(&outcome.path);
    values.push_back(outcome.value);
  }
  join(paths);
  return phi(values);
}

void Emitter::rejoin(const Path& other) { rejoin(nullptr, other, nullptr); }

Node* Emitter::rejoin(Node* value, const Path& other, Node* other_value) {
  if (!other) return value;
  Outcomes outcomes;
  finish(outcomes, value);
  outcomes.push_back({other, other_value});
  return join(outcomes);
}

Block* Emitter::begin_loop() {
  append(block(), graph().new_node(Op::kJump, Type::kVoid));
  enter(new_successor(block()));
  forget_memory(UINT64_MAX);
  return block();
}

void Emitter::jump_back(Block* header) {
  link(block(), header);
  end(graph().new_node(Op::kJump, Type::kVoid));
}

Comparison Emitter::has_class(Node* object, Class* klass) {
  return {Condition::kEqual, class_of(object), graph().class_constant(klass)};
}

Comparison Emitter::is_instance(Node* object, Class* klass) {
  if (std::optional<bool> known = compiler::is_instance(type_of(object), klass))
    return is_true(int_constant(*known));
  return is_true(add(Op::kIsSubtype, Type::kInt, {class_of(object), graph().class_constant(klass)}));
}

Node* Emitter::access(Op op, Type type, Node* base, Node* index, MemoryAccess how,
                      std::initializer_list<Node*> values) {
  constexpr int64_t kMaxFoldedIndex = 1 << 16;  // Keeps every access through null within the guard pages.
  if (index == nullptr) index = int_constant(0);
  if (index->is_constant() && index->bits >= 0 && index->bits < kMaxFoldedIndex) {
    how.offset += static_cast<int32_t>(index->bits << how.shift);
    how.shift = 0;
    index = int_constant(0);
  }
  Node* inputs[4] = {base, index};
  std::copy(values.begin(), values.end(), inputs + 2);
  Node* node = graph().new_node(op, type, std::span<Node* const>(inputs, 2 + values.size()));
  node->access = how;
  return add(node);
}

Node* Emitter::load(Node* base, Node* index, MemoryAccess how, RefType type) {
  Node* value = access(Op::kLoad, compiler::type_of(how.width), base, index, how);
  // The node may stand for an earlier load, of which less was known.
  bool is_new = !block()->nodes.empty() && block()->nodes.back() == value && value->is(Op::kLoad);
  if (is_new) value->ref_type = intersect(value->ref_type, type);
  return value;
}

void Emitter::store(Node* base, Node* index, MemoryAccess how, Node* value) {
  access(Op::kStore, Type::kVoid, base, index, how, {value});
  if (how.width == Width::kRef) access(Op::kWriteBarrier, Type::kVoid, base, index, how, {value});
}

Node* Emitter::call_leaf(x64::Entry entry, Type type, std::initializer_list<Node*> arguments) {
  Node* node = graph().new_node(Op::kCallLeaf, type, arguments);
  node->entry = entry;
  return add(node);
}

}  // namespace bromo::compiler
