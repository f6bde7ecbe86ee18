#include "compiler/ir/facts.h"

#include <bit>

#include "compiler/ir/fold.h"
#include "model/class.h"

namespace bromo::compiler {
namespace {

// These keep each question's cost constant.
constexpr int kMaxFactsRead = 24;
constexpr int kMaxRangeDepth = 3;
constexpr size_t kMaxPhiInputsRead = 4;

constexpr unsigned kAnyOrder = kIsLess | kIsEqual | kIsGreater;

bool is_unsigned(Condition condition) { return condition >= Condition::kBelow; }
bool is_equality(Condition condition) { return condition <= Condition::kNotEqual; }

Range checked(__int128 min, __int128 max, Type type) {
  Range all = Range::of(type);
  return min < all.min || max > all.max ? all : Range{static_cast<int64_t>(min), static_cast<int64_t>(max)};
}

// What is left of `range` for a value that stands in that relation to one within `other`.
Range narrow(Range range, Condition condition, Range other) {
  unsigned orders = outcomes_of(condition);
  if (is_unsigned(condition)) {
    if ((orders & kIsGreater) != 0 || other.min < 0) return range;
    range.min = std::max<int64_t>(range.min, 0);
  }
  int strict = (orders & kIsEqual) == 0 ? 1 : 0;
  if ((orders & kIsGreater) == 0 && other.max > INT64_MIN)
    range.max = std::min(range.max, other.max - strict);
  if ((orders & kIsLess) == 0 && other.min < INT64_MAX) range.min = std::max(range.min, other.min + strict);
  if (condition == Condition::kNotEqual && other.min == other.max && range.min < range.max) {
    if (range.min == other.min) ++range.min;
    if (range.max == other.min) --range.max;
  }
  return range;
}

// What lcmp and its like become: a < b ? constant : a == b ? constant : constant, or the same with >.
bool is_three_way(const Node& node) {
  if (!node.is(Op::kSelect) || !node.input(2)->is_constant() || !node.input(3)->is(Op::kSelect)) return false;
  const Node& inner = *node.input(3);
  return (node.condition == Condition::kLess || node.condition == Condition::kGreater) &&
         inner.condition == Condition::kEqual && inner.input(0) == node.input(0) &&
         inner.input(1) == node.input(1) && inner.input(2)->is_constant() && inner.input(3)->is_constant();
}

bool is_widened(const Node& node) {
  return node.is(Op::kConvert) && node.type == Type::kLong && node.input(0)->type == Type::kInt;
}

bool is_allocation(const Node* node) { return node->is(Op::kNewInstance) || node->is(Op::kNewArray); }

}  // namespace

Range Range::of(Width width) {
  switch (width) {
    case Width::kInt8:
      return {INT8_MIN, INT8_MAX};
    case Width::kUint8:
      return {0, UINT8_MAX};
    case Width::kInt16:
      return {INT16_MIN, INT16_MAX};
    case Width::kUint16:
      return {0, UINT16_MAX};
    default:
      return of(width == Width::kInt64 ? Type::kLong : Type::kInt);
  }
}

RefType intersect(RefType a, RefType b) {
  bool prefer_b = a.klass == nullptr || (b.klass != nullptr && !a.exact &&
                                         (b.exact || b.klass->is_subtype_of(*a.klass) ||
                                          (a.klass->is_interface() && !a.klass->is_subtype_of(*b.klass))));
  RefType result = prefer_b ? b : a;
  result.non_null = a.non_null || b.non_null;
  return result;
}

RefType unite(RefType a, RefType b) {
  RefType result{.non_null = a.non_null && b.non_null};
  if (a.klass == nullptr || b.klass == nullptr) return result;
  result.klass = a.klass->is_subtype_of(*b.klass) ? b.klass : a.klass;
  while (!b.klass->is_subtype_of(*result.klass)) result.klass = result.klass->super;
  result.exact = a.exact && b.exact && a.klass == b.klass;
  return result;
}

RefType instance_of(Class* klass) {
  const Class* element = klass;
  while (element->is_array()) element = &element->component();
  return {.klass = klass, .exact = element->is_primitive() || element->flags.is_final()};
}

std::optional<bool> is_instance(RefType type, Class* klass) {
  if (klass->super == nullptr && !klass->is_interface() && !klass->is_primitive()) return true;
  if (type.klass == nullptr) return std::nullopt;
  if (type.klass->is_subtype_of(*klass)) return true;
  auto is_plain = [](const Class* other) { return !other->is_interface() && !other->is_array(); };
  if (type.exact || (is_plain(klass) && is_plain(type.klass) && !klass->is_subtype_of(*type.klass)))
    return false;
  return std::nullopt;
}

template <typename Visit>
void Facts::for_each_fact(const Node* subject, const Block* at, Visit visit) const {
  const Fact* fact = subject->id < facts_.size() ? facts_[subject->id] : nullptr;
  for (int read = 0; fact != nullptr && read < kMaxFactsRead; fact = fact->next, ++read) {
    if (fact->from->dominates(at)) visit(*fact);
  }
}

void Facts::add(const Node* subject, Fact fact) {
  if (subject->effects().floats) return;
  if (subject->id >= facts_.size()) facts_.resize(graph_.node_count() * 2);
  fact.next = facts_[subject->id];
  facts_[subject->id] = graph_.make<Fact>(fact);
}

void Facts::assume(Comparison comparison, const Block* from) {
  auto [condition, a, b] = comparison;
  if (is_floating(a->type)) return;
  if (a->type == Type::kRef && condition == Condition::kNotEqual && b->is_constant()) {
    assume_type(a, {.non_null = true}, from);
    return;
  }
  add(a, {from, nullptr, b, {}, condition});
  add(b, {from, nullptr, a, {}, commute(condition)});
  if (a->type == Type::kRef && condition == Condition::kEqual && !b->is_constant()) {
    assume_type(a, b->ref_type, from);
  }
  assume_about_class(comparison, from);
}

void Facts::assume_about_class(Comparison comparison, const Block* from) {
  auto [condition, a, b] = comparison;
  if (a->is(Op::kClassOf) && b->is(Op::kClassConstant) && condition == Condition::kEqual) {
    assume_type(a->input(0), {.klass = b->klass, .exact = true, .non_null = true}, from);
  } else if (a->is(Op::kIsSubtype) && condition == Condition::kNotEqual && b->is_constant(0) &&
             a->input(0)->is(Op::kClassOf) && a->input(1)->is(Op::kClassConstant)) {
    assume_type(a->input(0)->input(0), instance_of(a->input(1)->klass), from);
  }
}

void Facts::assume_type(Node* object, RefType type, const Block* from) {
  add(object, {from, nullptr, nullptr, type, Condition::kEqual});
}

RefType Facts::type_of(const Node* object, const Block* at) const {
  RefType type = object->ref_type;
  if (type.exact && type.non_null) return type;
  for_each_fact(object, at, [&](const Fact& fact) {
    if (fact.other == nullptr) type = intersect(type, fact.type);
  });
  return type;
}

bool Facts::is_null(const Node* object, const Block* at) const {
  bool null = object->is_constant();
  for_each_fact(object, at, [&](const Fact& fact) {
    null |= fact.other != nullptr && fact.other->is_constant() && fact.condition == Condition::kEqual;
  });
  return null;
}

Range Facts::range_of(const Node* value, const Block* at, int depth) const {
  if (value->is_constant()) return {value->bits, value->bits};
  Range range = computed_range(value, at, depth);
  if (depth >= kMaxRangeDepth) return range;
  Range narrowed = range;
  for_each_fact(value, at, [&](const Fact& fact) {
    narrowed = narrow(narrowed, fact.condition, range_of(fact.other, at, kMaxRangeDepth));
  });
  return narrowed.min <= narrowed.max ? narrowed : range;  // Facts contradict each other in dead code.
}

Range Facts::computed_range(const Node* value, const Block* at, int depth) const {
  Type type = value->type;
  Range all = Range::of(type);
  switch (value->op) {
    case Op::kLoad:
      return value->access.alias == Alias::kArrayLength ? Range{0, INT32_MAX}
                                                        : Range::of(value->access.width);
    case Op::kCall:
      return value->call.method->return_type == ValueType::kBoolean ? Range{0, 1} : all;
    case Op::kIsSubtype:
    case Op::kCompareAndSet:
      return {0, 1};
    case Op::kBitCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
      return {0, 64};
    case Op::kToByte:
      return Range::of(Width::kInt8);
    case Op::kToShort:
      return Range::of(Width::kInt16);
    case Op::kZeroExtend:
      return {0, UINT32_MAX};
    default:
      break;
  }
  if (depth >= kMaxRangeDepth) return all;
  auto input = [&](int index) { return range_of(value->input(index), at, depth + 1); };
  switch (value->op) {
    case Op::kPhi:
      return phi_range(value, at, depth + 1);
    case Op::kSelect:
      return input(2).join(input(3));
    case Op::kConvert:
      if (is_floating(value->input(0)->type)) return all;
      if (Range a = input(0); a.within(all)) return a;
      return all;
    case Op::kAdd: {
      Range a = input(0), b = input(1);
      return checked(static_cast<__int128>(a.min) + b.min, static_cast<__int128>(a.max) + b.max, type);
    }
    case Op::kSub: {
      Range a = input(0), b = input(1);
      return checked(static_cast<__int128>(a.min) - b.max, static_cast<__int128>(a.max) - b.min, type);
    }
    case Op::kAnd: {
      Range a = input(0), b = input(1);
      if (a.min < 0 && b.min < 0) return all;
      return {0, std::min(a.min < 0 ? all.max : a.max, b.min < 0 ? all.max : b.max)};
    }
    case Op::kOr:
    case Op::kXor: {
      Range both = input(0).join(input(1));
      if (both.min < 0) return all;
      return {0, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(both.max) + 1) - 1)};
    }
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr: {
      // The reducer keeps constant counts between 1 and the type's width.
      if (!value->input(1)->is_constant()) return all;
      int count = static_cast<int>(value->input(1)->bits & (type == Type::kLong ? 63 : 31));
      Range a = input(0);
      __int128 factor = static_cast<__int128>(1) << count;
      if (value->is(Op::kShl)) return checked(a.min * factor, a.max * factor, type);
      if (value->is(Op::kShr) || a.min >= 0) return {a.min >> count, a.max >> count};
      return count == 0 ? all : Range{0, all.max >> (count - 1)};
    }
    default:
      return all;
  }
}

// A loop phi that only steps one way, and is tested before each step so that it cannot wrap, stays on that
// side of its first value.
Range Facts::phi_range(const Node* phi, const Block* at, int depth) const {
  Range all = Range::of(phi->type);
  const Block* block = phi->block;
  if (phi->inputs.size() > kMaxPhiInputsRead) return all;
  bool is_loop = block->entry_state != nullptr || block->is_loop_header();
  if (is_loop && loops_ == Loops::kOpen) return all;
  Range range = range_of(phi->input(0)->resolved(), is_loop ? at : block->predecessors[0], depth);
  for (size_t i = 1; i < phi->inputs.size(); ++i) {
    const Node* next = phi->input(i)->resolved();
    if (!is_loop) {
      range = range.join(range_of(next, block->predecessors[i], depth));
      continue;
    }
    if (next == phi) continue;
    if (!next->is(Op::kAdd) || next->input(0) != phi || !next->input(1)->is_constant()) return all;
    Range at_latch = all;
    for_each_fact(phi, block->predecessors[i], [&](const Fact& fact) {
      at_latch = narrow(at_latch, fact.condition, range_of(fact.other, at, kMaxRangeDepth));
    });
    int64_t step = next->input(1)->bits;
    if (step > 0 ? at_latch.max > all.max - step : at_latch.min < all.min - step) return all;
    if (step > 0) {
      range.max = std::max(range.max, at_latch.max + step);
    } else {
      range.min = std::min(range.min, at_latch.min + step);
    }
  }
  return range;
}

std::optional<bool> Facts::canonicalize(Comparison& comparison) const {
  for (;;) {
    auto& [condition, a, b] = comparison;
    if (a->is_constant() && b->is_constant()) return fold(condition, *a, *b);
    if (a->is_constant() || (a->effects().floats && !b->effects().floats)) comparison = comparison.commuted();
    if (is_widened(*b) && a->is(Op::kAdd) && is_widened(*a->input(0)) && a->input(1)->is_constant(-1) &&
        condition == Condition::kLess) {
      comparison = {Condition::kLessEqual, a->input(0), b};
    }
    if (is_widened(*a) && is_widened(*b)) comparison = {condition, a->input(0), b->input(0)};
    if (!b->is_constant() || !is_integral(a->type)) return std::nullopt;

    if (a->is(Op::kSelect) && a->input(2)->is_constant() && a->input(3)->is_constant()) {
      bool if_true = fold(condition, *a->input(2), *b);
      if (if_true == fold(condition, *a->input(3), *b)) return if_true;
      comparison = if_true ? Comparison::of(*a) : Comparison::of(*a).negated();
    } else if (is_three_way(*a)) {
      const Node& inner = *a->input(3);
      bool if_strict = fold(condition, *a->input(2), *b);
      bool if_equal = fold(condition, *inner.input(2), *b);
      bool otherwise = fold(condition, *inner.input(3), *b);
      if (if_strict == otherwise && if_equal == otherwise) return otherwise;
      Comparison differs = Comparison::of(if_strict == otherwise ? inner : *a);
      if (if_strict == if_equal) differs.condition = negate(commute(differs.condition), Type::kInt);
      comparison = otherwise ? differs.negated() : differs;
    } else if (is_widened(*a) && b->bits == static_cast<int32_t>(b->bits)) {
      comparison = {condition, a->input(0), graph_.constant(Type::kInt, b->bits)};
    } else if (is_equality(condition) && b->bits == 0 && (a->is(Op::kSub) || a->is(Op::kXor))) {
      comparison = {condition, a->input(0), a->input(1)};
    } else {
      return std::nullopt;
    }
  }
}

std::optional<bool> Facts::decide(Comparison& comparison, const Block* at) const {
  if (std::optional<bool> outcome = canonicalize(comparison)) return outcome;
  if (is_floating(comparison.a->type)) return std::nullopt;
  if (comparison.a == comparison.b) return (outcomes_of(comparison.condition) & kIsEqual) != 0;
  return comparison.a->type == Type::kRef ? decide_references(comparison, at)
                                          : decide_integers(comparison, at);
}

std::optional<bool> Facts::decide_references(Comparison comparison, const Block* at) const {
  auto [condition, a, b] = comparison;
  bool if_equal = condition == Condition::kEqual;
  RefType type = type_of(a, at);
  if (b->is_constant() && type.non_null) return !if_equal;
  auto is_distinct = [](const Node* node) { return is_allocation(node) || node->is(Op::kObjectConstant); };
  if (is_distinct(a) && is_distinct(b)) return !if_equal;
  if (b->ref_type.exact && b->ref_type.non_null && type.exact && type.klass != b->ref_type.klass) {
    return !if_equal;
  }
  unsigned orders = possible_orders(a, b, false, at);
  if (orders == kIsEqual) return if_equal;
  if ((orders & kIsEqual) == 0) return !if_equal;
  return std::nullopt;
}

unsigned Facts::possible_orders(const Node* a, const Node* b, bool as_unsigned, const Block* at) const {
  unsigned orders = kAnyOrder;
  for_each_fact(a, at, [&](const Fact& fact) {
    if (fact.other != b) return;
    unsigned known = outcomes_of(fact.condition);
    if (is_equality(fact.condition) || is_unsigned(fact.condition) == as_unsigned) orders &= known;
    if ((known & kIsEqual) == 0) orders &= ~kIsEqual;
  });
  return orders;
}

std::optional<bool> Facts::decide_integers(Comparison comparison, const Block* at) const {
  auto [condition, a, b] = comparison;
  if (b->is(Op::kClassConstant) && is_equality(condition)) {
    bool differ = a->is(Op::kClassConstant);
    if (a->is(Op::kClassOf)) {
      RefType type = type_of(a->input(0), at);
      if (type.exact && type.klass == b->klass) return condition == Condition::kEqual;
      differ = type.exact || (type.klass != nullptr && !b->klass->is_subtype_of(*type.klass));
    }
    if (differ) return condition == Condition::kNotEqual;
  }

  Range x = range_of(a, at);
  Range y = range_of(b, at);
  bool signs_agree = x.min >= 0 && y.min >= 0;
  unsigned orders = possible_orders(a, b, is_unsigned(condition), at);
  if (signs_agree) orders &= possible_orders(a, b, !is_unsigned(condition), at);
  if (signs_agree || !is_unsigned(condition)) {
    if (x.min >= y.max) orders &= ~kIsLess;
    if (x.max <= y.min) orders &= ~kIsGreater;
    if (x.max < y.min || x.min > y.max) orders &= ~kIsEqual;
    // `n - c` and `i & (n - c)` are below n, unless the subtraction goes negative.
    auto is_less_than_b = [&, limit = b](const Node* node) {
      return node->is(Op::kAdd) && node->input(0) == limit && node->input(1)->is_constant() &&
             node->input(1)->bits < 0 && y.min >= 0 && y.min + node->input(1)->bits >= 0;
    };
    if (is_less_than_b(a) ||
        (a->is(Op::kAnd) && (is_less_than_b(a->input(0)) || is_less_than_b(a->input(1))))) {
      orders &= kIsLess;
    }
  }
  if ((orders & ~outcomes_of(condition)) == 0) return true;
  if ((orders & outcomes_of(condition)) == 0) return false;
  return std::nullopt;
}

}  // namespace bromo::compiler
