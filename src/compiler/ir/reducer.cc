#include "compiler/ir/reducer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "x64/entries.h"

namespace bromo::compiler {
namespace {

constexpr int kMaxChainRead = 16;

bool is_access(const Node& node) { return node.is(Op::kLoad) || node.is(Op::kStore); }

// A store is keyed by its address alone, so that loads find it.
std::span<Node* const> key_inputs(const Node& node) {
  return is_access(node) ? node.inputs.first(2) : node.inputs;
}

uint32_t hash_of(const Node& node, uint32_t version) {
  uint64_t hash = (is_access(node) ? node.access.offset : static_cast<uint64_t>(node.op)) + version * 64;
  for (const Node* input : key_inputs(node)) hash = (hash * 31 + input->id) * 0x9e3779b97f4a7c15;
  return hash >> 32;
}

bool is_same(const Node& a, const Node& b) {
  bool same_operation = is_access(a) ? is_access(b) && a.access == b.access
                                     : a.op == b.op && a.type == b.type && a.condition == b.condition;
  return same_operation && std::equal(key_inputs(a).begin(), key_inputs(a).end(), key_inputs(b).begin());
}

// Strings keep chars in arrays of bytes, so a kernel that writes one kind of array may write any.
uint64_t written_by_kernel(x64::Entry entry) {
  using enum x64::Entry;
  switch (entry) {
    case kMismatch:
    case kEqual:
    case kHashSignedBytes:
    case kHashUnsignedBytes:
    case kHashShorts:
    case kHashChars:
    case kHashInts:
    case kCountPositives:
    case kCompareLatin1:
    case kCompareUtf16:
    case kCompareLatin1Utf16:
    case kIndexOfLatin1Char:
    case kIndexOfUtf16Char:
    case kIndexOfLatin1:
    case kIndexOfUtf16:
    case kIdentityHash:
      return 0;
    case kCopyPrimitives:
    case kCopyReferences:
    case kTryArrayCopy:
    case kInflate:
    case kCompress:
    case kCompressAscii:
      return (uint64_t{1} << static_cast<int>(Alias::kFirstField)) - 1;
    default:
      return UINT64_MAX;
  }
}

}  // namespace

uint64_t written_buckets(const Node& node) {
  if (node.is(Op::kCallLeaf)) return written_by_kernel(node.entry);
  const Effects& effects = node.effects();
  if (effects.clobbers || (effects.writes && node.access.alias == Alias::kAny)) return UINT64_MAX;
  return effects.writes ? uint64_t{1} << MemoryVersions::bucket_of(node.access.alias) : 0;
}

void Reducer::merge_memory(const MemoryVersions& other) {
  uint32_t now = ++clock_;
  for (size_t i = 0; i < MemoryVersions::kBuckets; ++i) {
    memory_.written_at[i] = memory_.written_at[i] == other.written_at[i] ? other.written_at[i] : now;
  }
}

void Reducer::forget_memory(uint64_t buckets) {
  ++clock_;
  if (buckets == UINT64_MAX) return memory_.written_at.fill(clock_);
  for (; buckets != 0; buckets &= buckets - 1) memory_.written_at[std::countr_zero(buckets)] = clock_;
}

Node* Reducer::add(Node* node) {
  if (node->is(Op::kLoad)) return add_load(node);
  if (node->is(Op::kStore)) return add_store(node);
  if (node->is(Op::kWriteBarrier) && node->input(2)->is_constant()) return node;
  if (node->is(Op::kGuard)) {
    Comparison comparison = Comparison::of(*node);
    if (decide(comparison) == true) return node;
    comparison.store_in(*node);
    assume(comparison);
  } else if (node->op >= Op::kAdd && node->op <= Op::kIsSubtype) {
    if (Node* simpler = simplify(*node)) return simpler;
    if (Node* earlier = find(*node, 0)) return earlier;
    remember(*node, 0, node);
  } else if (node->is(Op::kNewInstance) || node->is(Op::kNewArray)) {
    if (node->id >= allocated_at_.size()) allocated_at_.resize(graph_.node_count() * 2);
    allocated_at_[node->id] = clock_;
  } else if (uint64_t buckets = written_buckets(*node)) {
    forget_memory(buckets);
  }
  return append(block_, node);
}

Node* Reducer::binary(Op op, Node* a, int64_t b) {
  bool is_shift = op >= Op::kShl && op <= Op::kRotateLeft;
  return binary(op, a, graph_.constant(is_shift ? Type::kInt : a->type, b));
}

Node* Reducer::select(Comparison comparison, Node* if_true, Node* if_false) {
  Node* node = graph_.new_node(Op::kSelect, if_true->type, {comparison.a, comparison.b, if_true, if_false});
  node->condition = comparison.condition;
  return add(node);
}

Node* Reducer::narrow(Node* value, Width width) {
  switch (width) {
    case Width::kInt8:
      return add(Op::kToByte, Type::kInt, {value});
    case Width::kInt16:
      return add(Op::kToShort, Type::kInt, {value});
    case Width::kUint8:
    case Width::kUint16:
      return binary(Op::kAnd, value, Range::of(width).max);
    default:
      return value;
  }
}

uint32_t Reducer::version_of(Alias alias) const {
  return is_immutable(alias) ? 0 : memory_.written_at[MemoryVersions::bucket_of(alias)];
}

// What the memory that a load or store names is known to hold, before narrowing.
Node* Reducer::known_content(const Node& access) {
  Alias alias = access.access.alias;
  Node* base = access.input(0);
  if (alias == Alias::kAny) return nullptr;
  if (alias == Alias::kArrayLength && base->is(Op::kNewArray)) return base->input(0);
  if (alias == Alias::kImmutable && base->is(Op::kBox) && access.is(Op::kLoad)) return base->input(0);
  if (Node* known = find(access, version_of(alias))) return known;
  bool is_new = base->is(Op::kNewInstance) || base->is(Op::kNewArray);
  if (is_new && !is_immutable(alias) && version_of(alias) <= allocated_at_[base->id]) {
    return graph_.constant(access.is(Op::kLoad) ? access.type : access.input(2)->type, 0);
  }
  return nullptr;
}

Node* Reducer::add_load(Node* load) {
  if (Node* known = known_content(*load)) return narrow(known, load->access.width);
  if (load->access.alias != Alias::kAny) remember(*load, version_of(load->access.alias), load);
  return append(block_, load);
}

Node* Reducer::add_store(Node* store) {
  Node* value = store->input(2);
  // Constructors often store what the allocation has already put there.
  if (value->is_constant(0) && known_content(*store) == value) return store;
  Width width = store->access.width;
  bool is_byte = width == Width::kInt8 || width == Width::kUint8;
  if ((is_byte && value->is(Op::kToByte)) || (width <= Width::kUint16 && value->is(Op::kToShort))) {
    store->inputs[2] = value->input(0);
  }
  forget_memory(written_buckets(*store));
  if (store->access.alias != Alias::kAny) remember(*store, version_of(store->access.alias), value);
  return append(block_, store);
}

Node* Reducer::find(const Node& key, uint32_t version) const {
  uint32_t hash = hash_of(key, version);
  uint32_t index = chains_[hash & (chains_.size() - 1)];
  for (int read = 0; index != 0 && read < kMaxChainRead; index = entries_[index].next, ++read) {
    const Entry& entry = entries_[index];
    if (entry.hash == hash && entry.version == version && is_same(key, *entry.key) &&
        entry.from->dominates(block_)) {
      return entry.value;
    }
  }
  return nullptr;
}

void Reducer::remember(const Node& key, uint32_t version, Node* value) {
  entries_.push_back({&key, value, block_, version, hash_of(key, version), 0});
  uint32_t first_unchained = entries_.size() - 1;
  if (entries_.size() > chains_.size()) {
    chains_.assign(chains_.size() * 4, 0);
    first_unchained = 1;
  }
  for (uint32_t index = first_unchained; index < entries_.size(); ++index) {
    entries_[index].next = std::exchange(chains_[entries_[index].hash & (chains_.size() - 1)], index);
  }
}

}  // namespace bromo::compiler
