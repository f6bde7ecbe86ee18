// What each node does to the objects that do not exist.
#include "compiler/passes/escape_walk.h"

#include <algorithm>

#include "compiler/backend/machine_code.h"
#include "model/class.h"
#include "model/object.h"

namespace bromo::compiler::escape {
namespace {

// An object is made late only if that makes it this much less often.
constexpr float kMaxMadeShare = 0.7f;
// Values in the description of one object, those of the objects that it holds included.
constexpr uint32_t kMaxSnapshotSize = 160;

int32_t end_of(MemoryAccess access) {
  return access.offset + static_cast<int32_t>(size_in_bytes(access.width));
}

bool is_box(const Object& object) { return object.allocation->is(Op::kBox); }

// The access with its index folded in, if it lies among the object's fields or elements.
std::optional<MemoryAccess> field_of(const Node& allocation, MemoryAccess access, const Node& index) {
  if (!index.is_constant() || index.bits < 0 || index.bits > UINT16_MAX) return std::nullopt;
  access.offset += static_cast<int32_t>(index.bits << access.shift);
  access.shift = 0;
  const Class& klass = *allocation.klass;
  int64_t begin = klass.is_array() ? array_base_offset(klass.element_shift) : sizeof(uint64_t);
  int64_t end =
      klass.is_array() ? begin + (allocation.input(0)->bits << klass.element_shift) : klass.instance_size;
  return access.offset >= begin && end_of(access) <= end ? std::optional(access) : std::nullopt;
}

// Whether the interpreter could start at the node's state, and so get here again.
bool is_resumable(const Node& node) {
  // The state of a pruned branch is that of the side not taken.
  if (node.is(Op::kGuard)) return node.trap.reason != TrapReason::kUnreached;
  return node.state != nullptr && !node.effects().clobbers;
}

// Whether going back to an earlier state, or collecting, is wrong once the node has run.
bool forbids_resuming(const Node& node) {
  return node.effects().writes || node.effects().clobbers || node.is(Op::kCatch) || node.is(Op::kAddressOf);
}

}  // namespace

bool are_compatible(MemoryAccess a, MemoryAccess b) {
  if (a.offset == b.offset) return end_of(a) == end_of(b) && type_of(a.width) == type_of(b.width);
  return end_of(a) <= b.offset || end_of(b) <= a.offset;
}

Node* Contents::at(int32_t offset) const {
  for (const Field& field : fields) {
    if (field.access.offset == offset) return field.value;
  }
  return nullptr;
}

Walk::Walk(Graph& graph, Objects& objects)
    : graph_(graph), objects_(objects), values_(graph.node_count()), substitution_(graph, *this) {
  results_.reserve(graph.blocks().size());
  for (size_t i = 0; i < graph.blocks().size(); ++i) results_.emplace_back(graph.arena());
}

void Walk::run() {
  for (Block* block : graph_.blocks()) {
    block_ = block;
    ++epoch_;
    substitution_.forget();
    if (block->is_loop_header()) {
      enter_loop();
      rewrite_state(block->entry_state);
    } else if (block != graph_.entry()) {
      enter_join();
    }
    results_[block->id].nodes.reserve(block->nodes.size());
    for (Node* node : block->nodes) visit(node);
    results_[block->id].at_end = std::move(heap_);
    heap_ = {};
  }
  for (const Loop* loop : graph_.loops()) close_loop(loop->header);
}

void Walk::commit() {
  for (auto [input, value] : input_patches_) *input = value;
  for (auto [state, rewritten] : state_patches_) *state = rewritten;
  for (Block* block : graph_.blocks()) {
    BlockResult& result = results_[block->id];
    for (Node* node : block->nodes) node->replace_with(values_[node->id]);
    block->nodes.swap(result.nodes);
    std::erase_if(block->phis, [&](const Node* phi) { return objects_.of(phi) != nullptr; });
    block->phis.insert(block->phis.end(), result.new_phis.begin(), result.new_phis.end());
  }
}

Object* Walk::virtual_object(Node* value, const Heap& heap) {
  Object* object = objects_.of(value);
  if (object == nullptr) return nullptr;
  const Contents* contents = object->index < heap.contents.size() ? heap.contents[object->index] : nullptr;
  if (contents == nullptr) objects_.escape(*object);
  return contents != nullptr && contents->real == nullptr ? object : nullptr;
}

void Walk::set_contents(const Object& object, const Contents* contents) {
  if (object.index >= heap_.contents.size()) heap_.contents.resize(object.index + 1);
  heap_.contents[object.index] = contents;
  ++epoch_;
  substitution_.forget();
}

const Contents* Walk::with_field(const Contents& contents, Field field) {
  auto is_same = [&](const Field& other) { return other.access.offset == field.access.offset; };
  size_t index =
      std::find_if(contents.fields.begin(), contents.fields.end(), is_same) - contents.fields.begin();
  std::span<Field> fields = graph_.make_array<Field>(std::max(contents.fields.size(), index + 1));
  std::copy(contents.fields.begin(), contents.fields.end(), fields.begin());
  fields[index] = field;
  return graph_.make<Contents>(fields);
}

void Walk::patch(Node*& input, Node* value) {
  if (input != value) input_patches_.emplace_back(&input, value);
}

Node* Walk::emit(Node* node) {
  node->block = block_;
  results_[block_->id].nodes.push_back(node);
  return node;
}

void Walk::visit(Node* node) {
  if (Object* object = objects_.of(node)) {
    if (node->state != nullptr) rewrite_state(node->state);
    const Contents* contents = graph_.make<Contents>();
    if (is_box(*object)) {
      contents = with_field(*contents, {box_field(node->input(0)->type), value_of(node->input(0))});
    }
    return set_contents(*object, contents);
  }
  Object* subject = node->inputs.empty() ? nullptr : virtual_object(value_of(node->input(0)), heap_);
  if (subject != nullptr && absorb(node, *subject, *heap_.contents[subject->index])) return;

  for (Node*& input : node->inputs.subspan(fold_identity_test(node) ? 2 : 0)) {
    patch(input, real_value(value_of(input)));
  }
  // Deoptimisation can put removed locks only on top of the real ones.
  if (node->is(Op::kMonitorEnter) || node->is(Op::kMonitorExit)) agree_on_locks(heap_, {});
  FrameState* resumable = heap_.resumable;
  if (node->state != nullptr) rewrite_state(node->state);
  if (!is_resumable(*node)) heap_.resumable = forbids_resuming(*node) ? nullptr : resumable;
  emit(node);
}

// True if the node, whose first input is the object, needs no code.
bool Walk::absorb(Node* node, Object& object, const Contents& contents) {
  switch (node->op) {
    case Op::kLoad:
    case Op::kStore:
      return absorb_access(node, object, contents);
    case Op::kClassOf:
      values_[node->id] = graph_.class_constant(object.allocation->klass);
      return true;
    case Op::kWriteBarrier:
    case Op::kKeepAlive:
      return true;
    case Op::kMonitorEnter:
      // A box may be the cache's, which others can lock.
      if (is_box(object)) objects_.escape(object);
      heap_.locks.push_back(&object);
      return true;
    case Op::kMonitorExit:
      if (heap_.locks.empty() || heap_.locks.back() != &object) {
        objects_.escape(object);
      } else {
        heap_.locks.pop_back();
      }
      return true;
    default:
      return false;
  }
}

bool Walk::absorb_access(Node* node, Object& object, const Contents& contents) {
  if (node->access.alias == Alias::kArrayLength && object.allocation->is(Op::kNewArray)) {
    values_[node->id] = object.allocation->input(0);
    return true;
  }
  std::optional<MemoryAccess> access = field_of(*object.allocation, node->access, *value_of(node->input(1)));
  auto fits = [&](const Field& field) { return are_compatible(field.access, *access); };
  if (!access || !std::all_of(contents.fields.begin(), contents.fields.end(), fits)) return false;
  if (node->is(Op::kLoad)) {
    Node* value = contents.at(access->offset);
    values_[node->id] = value != nullptr ? narrow(value, access->width) : zero(*access);
    return true;
  }
  if (is_box(object)) return false;
  Node* value = value_of(node->input(2));
  if (Object* held = objects_.of(value)) object.dependents.push_back(held);
  set_contents(object, with_field(contents, {*access, value}));
  return true;
}

Node* Walk::narrow(Node* value, Width width) {
  if (width >= Width::kInt32) return value;
  if (width == Width::kUint8 || width == Width::kUint16) {
    return emit(
        graph_.new_node(Op::kAnd, Type::kInt, {value, graph_.constant(Type::kInt, Range::of(width).max)}));
  }
  return emit(graph_.new_node(width == Width::kInt8 ? Op::kToByte : Op::kToShort, Type::kInt, {value}));
}

// Nothing else can be an object that does not exist. The test becomes one of constants.
bool Walk::fold_identity_test(Node* node) {
  if (!node->is(Op::kGuard) && !node->is(Op::kBranch) && !node->is(Op::kSelect)) return false;
  Node* a = value_of(node->input(0));
  Node* b = value_of(node->input(1));
  auto is_unique = [&](Node* value, const Node* other) {
    const Object* object = virtual_object(value, heap_);
    return object != nullptr && (!is_box(*object) || other->is_constant());
  };
  if (!is_unique(a, b) && !is_unique(b, a)) return false;
  patch(node->inputs[0], graph_.int_constant(0));
  patch(node->inputs[1], graph_.int_constant(a == b ? 0 : 1));
  return true;
}

void Walk::rewrite_state(FrameState*& state) {
  FrameState* rewritten = substitution_(state);
  if (!heap_.locks.empty()) {
    std::span<Node*> values = graph_.make_array<Node*>(rewritten->values.size() + heap_.locks.size());
    auto next = std::copy(rewritten->values.begin(), rewritten->values.end(), values.begin());
    for (const Object* locked : heap_.locks) *next++ = (*this)(locked->node);
    rewritten = graph_.make<FrameState>(*rewritten);
    rewritten->values = values;
    rewritten->removed_lock_count = heap_.locks.size();
  }
  if (rewritten != state) state_patches_.emplace_back(&state, rewritten);
  heap_.resumable = rewritten;
}

Node* Walk::operator()(Node* value) {
  if (value->type != Type::kRef) return value;
  Node* known = value_of(value);
  if (Object* object = virtual_object(known, heap_)) return snapshot(*object, *heap_.contents[object->index]);
  return objects_.of(known) != nullptr ? real_value(known) : value;
}

Node* Walk::snapshot(Object& object, const Contents& contents) {
  snapshots_.resize(objects_.size());
  if (const Snapshot& known = snapshots_[object.index]; known.epoch == epoch_) {
    // Those who read frame states take the objects in them to form no cycle.
    if (known.node == nullptr) objects_.escape(object);
    snapshot_size_ += known.size;
    return known.node != nullptr ? known.node : object.node;
  }
  snapshots_[object.index] = {.epoch = epoch_};
  uint32_t size_before = snapshot_size_;
  std::span<MemoryAccess> accesses = graph_.make_array<MemoryAccess>(contents.fields.size());
  std::vector<Node*> values;
  for (const Field& field : contents.fields) {
    accesses[values.size()] = field.access;
    values.push_back((*this)(field.value));
  }
  const Node& allocation = *object.allocation;
  if (is_box(object)) values.push_back(allocation.input(1));
  Node* node = graph_.new_node(Op::kVirtualObject, Type::kRef, values);
  auto length = static_cast<int32_t>(allocation.is(Op::kNewArray) ? allocation.input(0)->bits : 0);
  node->virtual_object = graph_.make<VirtualObject>(allocation.klass, length, accesses, is_box(object));
  snapshot_size_ += values.size();
  snapshots_[object.index] = {node, epoch_, snapshot_size_ - size_before};
  if (snapshot_size_ - size_before > kMaxSnapshotSize) objects_.escape(object);
  return node;
}

Node* Walk::real_value(Node* value) {
  if (Object* object = virtual_object(value, heap_)) return materialize(*object);
  const Object* made = objects_.of(value);
  return made != nullptr ? heap_.contents[made->index]->real : value;
}

// An allocation needs a state. One from which the interpreter would come here again will do, since the
// objects made so far have not been shown to anyone.
Node* Walk::materialize(Object& object) {
  made_frequency_.resize(objects_.size());
  made_frequency_[object.index] += block_->frequency;
  if (heap_.resumable == nullptr ||
      made_frequency_[object.index] > kMaxMadeShare * object.node->block->frequency ||
      std::find(heap_.locks.begin(), heap_.locks.end(), &object) != heap_.locks.end()) {
    objects_.escape(object);
    return object.node;
  }
  std::span<Field> fields = heap_.contents[object.index]->fields;
  Node* real = emit(graph_.clone(*object.allocation));
  real->state = heap_.resumable;
  real->on_throw = OnThrow::kDeoptimize;
  set_contents(object, graph_.make<Contents>(std::span<Field>(), real));
  if (is_box(object)) {
    real->inputs[0] = fields.front().value;
    return real;
  }
  for (const Field& field : fields) {
    append_store(graph_, block_, results_[block_->id].nodes, real, field.access, real_value(field.value));
  }
  return real;
}

}  // namespace bromo::compiler::escape
