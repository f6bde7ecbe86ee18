// The reducer's algebra. Each rule gives a node that is cheaper, or moves a constant right or outward, so
// rewriting ends. Floating-point arithmetic is only ever folded: few identities survive NaN and -0.0.
#include <bit>
#include <utility>

#include "compiler/ir/fold.h"
#include "compiler/ir/reducer.h"
#include "model/class.h"

namespace bromo::compiler {
namespace {

int bit_width(Type type) { return type == Type::kLong ? 64 : 32; }

bool is_commutative(Op op) {
  return op == Op::kAdd || op == Op::kMul || (op >= Op::kMulHigh && op <= Op::kXor);
}

bool has_constant(const Node* node, Op op) { return node->is(op) && node->input(1)->is_constant(); }

bool is_power_of_two(int64_t value) { return value > 0 && std::has_single_bit(static_cast<uint64_t>(value)); }
int log2(int64_t power) { return std::countr_zero(static_cast<uint64_t>(power)); }

// Whether the two counts add up to the type's width, modulo that width.
bool are_complementary(const Node* left, const Node* right, int width) {
  if (left->is_constant() && right->is_constant()) return left->bits + right->bits == width;
  auto is_negation = [width](const Node* node, const Node* of) {
    return (node->is(Op::kNeg) && node->input(0) == of) ||
           (node->is(Op::kSub) && node->input(0)->is_constant(width) && node->input(1) == of);
  };
  return is_negation(left, right) || is_negation(right, left);
}

}  // namespace

Node* Reducer::simplify(Node& node) {
  if (std::optional<int64_t> bits = fold(node)) return graph_.constant(node.type, *bits);
  if (is_commutative(node.op) && node.input(0)->is_constant()) std::swap(node.inputs[0], node.inputs[1]);
  if (node.op >= Op::kToByte && node.op <= Op::kBitcast) return simplify_conversion(node);
  if (is_floating(node.type)) return nullptr;
  switch (node.op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kNeg:
      return simplify_arithmetic(node);
    case Op::kDiv:
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem:
      return simplify_division(node);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return simplify_bitwise(node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      return simplify_shift(node);
    case Op::kSelect:
      return simplify_select(node);
    case Op::kClassOf: {
      RefType type = type_of(node.input(0));
      return type.exact ? graph_.class_constant(type.klass) : nullptr;
    }
    case Op::kIsSubtype:
      return simplify_subtype_test(node);
    default:
      return nullptr;
  }
}

Node* Reducer::simplify_arithmetic(Node& node) {
  Node* a = node.input(0);
  if (node.is(Op::kNeg)) return a->is(Op::kNeg) ? a->input(0) : nullptr;
  Node* b = node.input(1);
  if (node.is(Op::kSub)) {
    if (b->is_constant()) return binary(Op::kAdd, a, add(Op::kNeg, b->type, {b}));
    if (a == b) return graph_.constant(node.type, 0);
    if (a->is_constant(0)) return add(Op::kNeg, node.type, {b});
    if (a->is(Op::kAdd) && a->input(0) == b) return a->input(1);
    if (a->is(Op::kAdd) && a->input(1) == b) return a->input(0);
    return nullptr;
  }
  if (!b->is_constant()) return nullptr;
  if (has_constant(a, node.op)) return binary(node.op, a->input(0), binary(node.op, a->input(1), b));
  if (node.is(Op::kAdd)) return b->bits == 0 ? a : nullptr;
  if (b->bits == 0) return b;
  if (b->bits == -1) return add(Op::kNeg, node.type, {a});
  return is_power_of_two(b->bits) ? binary(Op::kShl, a, log2(b->bits)) : nullptr;
}

Node* Reducer::simplify_bitwise(Node& node) {
  Node* a = node.input(0);
  Node* b = node.input(1);
  if (a == b) return node.is(Op::kXor) ? graph_.constant(node.type, 0) : a;
  if (node.is(Op::kOr)) {
    auto [left, right] = a->is(Op::kShl) ? std::pair(a, b) : std::pair(b, a);
    if (left->is(Op::kShl) && right->is(Op::kUnsignedShr) && left->input(0) == right->input(0) &&
        are_complementary(left->input(1), right->input(1), bit_width(node.type))) {
      return binary(Op::kRotateLeft, left->input(0), left->input(1));
    }
  }
  if (!b->is_constant()) return nullptr;
  if (has_constant(a, node.op)) return binary(node.op, a->input(0), binary(node.op, a->input(1), b));
  if (!node.is(Op::kAnd)) return b->bits == 0 ? a : nullptr;

  if (b->bits == 0) return b;
  if (b->bits == -1) return a;
  if (b->bits < INT64_MAX && is_power_of_two(b->bits + 1) && range_of(a).within({0, b->bits})) return a;
  if (b->bits == UINT32_MAX && a->is(Op::kConvert) && a->input(0)->type == Type::kInt) {
    return add(Op::kZeroExtend, Type::kLong, {a->input(0)});
  }
  if (a->is(Op::kToByte) && b->bits > 0 && b->bits <= UINT8_MAX) return binary(Op::kAnd, a->input(0), b);
  return nullptr;
}

Node* Reducer::simplify_shift(Node& node) {
  Node* value = node.input(0);
  int mask = bit_width(node.type) - 1;
  if (value->is_constant(0)) return value;
  if (Node* count = node.input(1); has_constant(count, Op::kAnd) && (count->input(1)->bits & mask) == mask) {
    node.inputs[1] = count->input(0);
  }
  if (!node.input(1)->is_constant()) return nullptr;
  int count = static_cast<int>(node.input(1)->bits & mask);
  if (count == 0) return value;
  node.inputs[1] = graph_.int_constant(count);
  if (has_constant(value, node.op) && count + value->input(1)->bits <= mask) {
    return binary(node.op, value->input(0), count + value->input(1)->bits);
  }
  return nullptr;
}

Node* Reducer::simplify_division(Node& node) {
  Node* dividend = node.input(0);
  if (!node.input(1)->is_constant()) return nullptr;
  int64_t divisor = node.input(1)->bits;
  if (divisor == 0 || divisor == Range::of(node.type).min) return nullptr;
  bool is_remainder = node.is(Op::kRem) || node.is(Op::kUnsignedRem);
  bool is_unsigned = node.is(Op::kUnsignedDiv) || node.is(Op::kUnsignedRem);
  if (is_power_of_two(divisor) && (is_unsigned || range_of(dividend).min >= 0)) {
    return is_remainder ? binary(Op::kAnd, dividend, divisor - 1)
                        : binary(Op::kUnsignedShr, dividend, log2(divisor));
  }
  if (is_unsigned) return nullptr;
  int64_t magnitude = divisor < 0 ? -divisor : divisor;
  Node* quotient = divide_by_constant(dividend, magnitude);
  if (is_remainder) return binary(Op::kSub, dividend, binary(Op::kMul, quotient, magnitude));
  return divisor < 0 ? add(Op::kNeg, node.type, {quotient}) : quotient;
}

// Granlund and Montgomery, "Division by invariant integers using multiplication" (1994), section 5.
Node* Reducer::divide_by_constant(Node* dividend, int64_t divisor) {
  if (divisor == 1) return dividend;
  int width = bit_width(dividend->type);
  Node* sign = range_of(dividend).min >= 0 ? graph_.constant(dividend->type, 0)
                                           : binary(Op::kShr, dividend, width - 1);
  int log = std::bit_width(static_cast<uint64_t>(divisor - 1));
  if (is_power_of_two(divisor)) {
    return binary(Op::kShr, binary(Op::kAdd, dividend, binary(Op::kUnsignedShr, sign, width - log)), log);
  }
  auto multiplier =
      static_cast<int64_t>((static_cast<unsigned __int128>(1) << (width + log - 1)) / divisor + 1);
  Node* floor = nullptr;
  if (dividend->type == Type::kInt) {
    Node* product = binary(Op::kMul, convert(dividend, Type::kLong), multiplier);
    floor = convert(binary(Op::kShr, product, width + log - 1), Type::kInt);
  } else {
    // The multiplier's top bit is set, so the signed product lacks one dividend.
    floor = binary(Op::kShr, binary(Op::kAdd, binary(Op::kMulHigh, dividend, multiplier), dividend), log - 1);
  }
  return binary(Op::kSub, floor, sign);
}

Node* Reducer::simplify_conversion(Node& node) {
  Node* value = node.input(0);
  switch (node.op) {
    case Op::kToByte:
      return range_of(value).within(Range::of(Width::kInt8)) ? value : nullptr;
    case Op::kToShort:
      return range_of(value).within(Range::of(Width::kInt16)) ? value : nullptr;
    case Op::kBitcast:
      return value->is(Op::kBitcast) ? value->input(0) : nullptr;
    case Op::kConvert: {
      if (value->type == node.type) return value;
      bool was_widened = value->type == Type::kLong &&
                         (value->is(Op::kConvert) || value->is(Op::kZeroExtend)) &&
                         value->input(0)->type == Type::kInt;
      return was_widened && node.type == Type::kInt ? value->input(0) : nullptr;
    }
    default:
      return nullptr;
  }
}

Node* Reducer::simplify_select(Node& node) {
  Comparison comparison = Comparison::of(node);
  if (std::optional<bool> outcome = decide(comparison)) return node.input(*outcome ? 2 : 3);
  if (node.input(2) == node.input(3)) return node.input(2);
  comparison.store_in(node);
  bool tests_for_truth = node.type == Type::kInt && comparison.a->type == Type::kInt &&
                         comparison.condition == Condition::kNotEqual && comparison.b->is_constant(0) &&
                         node.input(2)->is_constant(1) && node.input(3)->is_constant(0);
  return tests_for_truth && range_of(comparison.a).within({0, 1}) ? comparison.a : nullptr;
}

Node* Reducer::simplify_subtype_test(Node& node) {
  Node* sub = node.input(0);
  Node* super = node.input(1);
  if (sub == super) return graph_.int_constant(1);
  if (!super->is(Op::kClassConstant)) return nullptr;
  if (sub->is(Op::kClassConstant)) return graph_.int_constant(sub->klass->is_subtype_of(*super->klass));
  if (sub->is(Op::kClassOf)) {
    std::optional<bool> known = is_instance(type_of(sub->input(0)), super->klass);
    if (known) return graph_.int_constant(*known);
  }
  if (!instance_of(super->klass).exact) return nullptr;
  return select({Condition::kEqual, sub, super}, graph_.int_constant(1), graph_.int_constant(0));
}

}  // namespace bromo::compiler
