// Arithmetic that is an instruction or a few.
#include <bit>
#include <limits>

#include "compiler/builder/intrinsics.h"
#include "x64/cpu_features.h"

namespace bromo::compiler {
namespace {

Node* zero_like(const CallSite& site, const Node* value) {
  return site.emit.graph().constant(value->type, 0);
}

template <Op kOp>
Built operation(const CallSite& site) {
  return site.emit.add(site.emit.graph().new_node(kOp, type_of(site.target.return_type), site.arguments));
}

Built fused_multiply_add(const CallSite& site) {
  return x64::cpu_features().fma ? operation<Op::kFma>(site) : std::nullopt;
}

Built absolute(const CallSite& site) {
  if (is_floating(site[0]->type)) return operation<Op::kAbs>(site);
  return site.emit.select({Condition::kLess, site[0], zero_like(site, site[0])}, *operation<Op::kNeg>(site),
                          site[0]);
}

template <Condition kKeepFirst>
Built extreme(const CallSite& site) {
  if (is_floating(site[0]->type)) return std::nullopt;
  return site.emit.select({kKeepFirst, site[0], site[1]}, site[0], site[1]);
}

Built canonical_bits(const CallSite& site) {
  Node* bits = *operation<Op::kBitcast>(site);
  int64_t nan = bits->type == Type::kInt ? std::bit_cast<int32_t>(std::numeric_limits<float>::quiet_NaN())
                                         : std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  Path is_nan = site.emit.fork({Condition::kNotEqual, site[0], site[0]}, 0.001f);
  return site.emit.rejoin(bits, is_nan, site.emit.graph().constant(bits->type, nan));
}

template <Op kShift>
Built reverse_two_bytes(const CallSite& site) {
  return site.emit.binary(kShift, *operation<Op::kReverseBytes>(site), 16);
}

template <Op kOp>
Built divide_unsigned(const CallSite& site) {
  site.require({Condition::kNotEqual, site[1], zero_like(site, site[1])});
  return operation<kOp>(site);
}

Built compare_unsigned(const CallSite& site) {
  Emitter& emit = site.emit;
  return emit.select({Condition::kBelow, site[0], site[1]}, emit.int_constant(-1),
                     emit.truth_of({Condition::kNotEqual, site[0], site[1]}));
}

Node* exactly(const CallSite& site, Op op, Node* a, Node* b) {
  Emitter& emit = site.emit;
  if (a->type == Type::kInt) {
    Node* wide = emit.binary(op, emit.convert(a, Type::kLong), emit.convert(b, Type::kLong));
    Node* result = emit.convert(wide, Type::kInt);
    site.require({Condition::kEqual, emit.convert(result, Type::kLong), wide});
    return result;
  }
  Node* result = emit.binary(op, a, b);
  if (op == Op::kMul) {
    site.require({Condition::kEqual, emit.binary(Op::kMulHigh, a, b), emit.binary(Op::kShr, result, 63)});
    return result;
  }
  // Warren, "Hacker's Delight", section 2-13: the sign of this is set on overflow.
  Node* signs = emit.binary(Op::kAnd, emit.binary(Op::kXor, a, result),
                            emit.binary(Op::kXor, b, op == Op::kAdd ? result : a));
  site.require({Condition::kGreaterEqual, signs, zero_like(site, signs)});
  return result;
}

template <Op kOp>
Built exact(const CallSite& site) {
  return exactly(site, kOp, site[0], site[1]);
}

Built box(const CallSite& site) {
  VmView& vm = site.builder.vm();
  Class& klass = *site.target.holder;
  bool is_int = site[0]->type == Type::kInt;
  Class* keeper =
      vm.declared_class(klass, is_int ? "Ljava/lang/Integer$IntegerCache;" : "Ljava/lang/Long$LongCache;");
  if (keeper == nullptr || !vm.is_initialized(*keeper)) return std::nullopt;
  const Field& field = *keeper->find_field("cache", is_int ? "[Ljava/lang/Integer;" : "[Ljava/lang/Long;");
  std::optional<KnownValue> cache = vm.constant_field(*vm.mirror(*keeper), field);
  Node* node =
      cache ? site.builder.new_box(klass, site[0], site.builder.constant(*cache, Type::kRef)) : nullptr;
  return node != nullptr ? Built(node) : std::nullopt;
}

constexpr Intrinsic kIntrinsics[] = {
    {"java/lang/Math", "abs", "", absolute},
    {"java/lang/Math", "min", "", extreme<Condition::kLessEqual>},
    {"java/lang/Math", "max", "", extreme<Condition::kGreaterEqual>},
    {"java/lang/Math", "sqrt", "", operation<Op::kSqrt>},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::kSqrt>},
    {"java/lang/Math", "floor", "", operation<Op::kFloor>},
    {"java/lang/Math", "ceil", "", operation<Op::kCeil>},
    {"java/lang/Math", "rint", "", operation<Op::kRint>},
    {"java/lang/Math", "fma", "", fused_multiply_add},
    {"java/lang/Math", "multiplyHigh", "", operation<Op::kMulHigh>},
    {"java/lang/Math", "unsignedMultiplyHigh", "", operation<Op::kUnsignedMulHigh>},
    {"java/lang/Math", "addExact", "", exact<Op::kAdd>, true},
    {"java/lang/Math", "subtractExact", "", exact<Op::kSub>, true},
    {"java/lang/Math", "multiplyExact", "", exact<Op::kMul>, true},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::kBitcast>},
    {"java/lang/Float", "floatToIntBits", "", canonical_bits},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::kBitcast>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::kBitcast>},
    {"java/lang/Double", "doubleToLongBits", "", canonical_bits},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::kBitcast>},
    {"java/lang/Integer", "valueOf", "(I)", box},
    {"java/lang/Long", "valueOf", "(J)", box},
    {"java/lang/Short", "reverseBytes", "", reverse_two_bytes<Op::kShr>},
    {"java/lang/Character", "reverseBytes", "", reverse_two_bytes<Op::kUnsignedShr>},
#define BROMO_INTEGRAL_INTRINSICS(holder)                                        \
  {holder, "bitCount", "", operation<Op::kBitCount>},                            \
      {holder, "numberOfLeadingZeros", "", operation<Op::kLeadingZeros>},        \
      {holder, "numberOfTrailingZeros", "", operation<Op::kTrailingZeros>},      \
      {holder, "reverseBytes", "", operation<Op::kReverseBytes>},                \
      {holder, "compareUnsigned", "", compare_unsigned},                         \
      {holder, "divideUnsigned", "", divide_unsigned<Op::kUnsignedDiv>, true}, { \
    holder, "remainderUnsigned", "", divide_unsigned<Op::kUnsignedRem>, true     \
  }
    BROMO_INTEGRAL_INTRINSICS("java/lang/Integer"),
    BROMO_INTEGRAL_INTRINSICS("java/lang/Long"),
#undef BROMO_INTEGRAL_INTRINSICS
};

}  // namespace

std::span<const Intrinsic> number_intrinsics() { return kIntrinsics; }

}  // namespace bromo::compiler
