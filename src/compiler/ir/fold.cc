#include "compiler/ir/fold.h"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace bromo::compiler {
namespace {

template <typename T>
T value_of(const Node& node) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<int32_t>(node.bits));
  } else {
    return std::bit_cast<double>(node.bits);
  }
}

int64_t bits_of(float value) { return std::bit_cast<int32_t>(value); }
int64_t bits_of(double value) { return std::bit_cast<int64_t>(value); }

template <typename Signed, typename Float>
Signed saturate(Float value) {
  using Limits = std::numeric_limits<Signed>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<Float>(Limits::max())) return Limits::max();
  if (value <= static_cast<Float>(Limits::min())) return Limits::min();
  return static_cast<Signed>(value);
}

template <typename T>
int64_t convert(T value, Type to) {
  if (to == Type::kFloat) return bits_of(static_cast<float>(value));
  if (to == Type::kDouble) return bits_of(static_cast<double>(value));
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    return to == Type::kInt ? saturate<int32_t>(value) : saturate<int64_t>(value);
  }
}

template <typename Signed>
std::optional<int64_t> fold_integral(const Node& node) {
  using Unsigned = std::make_unsigned_t<Signed>;
  constexpr int kBits = std::numeric_limits<Unsigned>::digits;
  auto a = static_cast<Unsigned>(node.input(0)->bits);
  auto b = static_cast<Unsigned>(node.inputs.back()->bits);
  auto signed_a = static_cast<Signed>(a);
  auto signed_b = static_cast<Signed>(b);
  int count = static_cast<int>(b % kBits);
  if (b == 0 && node.op >= Op::kDiv && node.op <= Op::kUnsignedRem) return std::nullopt;
  // clang-format off
  switch (node.op) {
    case Op::kAdd: return a + b;
    case Op::kSub: return a - b;
    case Op::kMul: return a * b;
    case Op::kNeg: return 0 - a;
    case Op::kDiv: return signed_b == -1 ? 0 - a : static_cast<Unsigned>(signed_a / signed_b);
    case Op::kRem: return signed_b == -1 ? 0 : signed_a % signed_b;
    case Op::kUnsignedDiv: return a / b;
    case Op::kUnsignedRem: return a % b;
    case Op::kMulHigh: return static_cast<int64_t>(static_cast<__int128>(signed_a) * signed_b >> 64);
    case Op::kUnsignedMulHigh: return static_cast<int64_t>(static_cast<unsigned __int128>(a) * b >> 64);
    case Op::kAnd: return a & b;
    case Op::kOr: return a | b;
    case Op::kXor: return a ^ b;
    case Op::kShl: return a << count;
    case Op::kShr: return signed_a >> count;
    case Op::kUnsignedShr: return a >> count;
    case Op::kRotateLeft: return std::rotl(a, count);
    case Op::kBitCount: return std::popcount(a);
    case Op::kLeadingZeros: return std::countl_zero(a);
    case Op::kTrailingZeros: return std::countr_zero(a);
    case Op::kReverseBytes: return __builtin_bswap64(a) >> (64 - kBits);
    case Op::kToByte: return static_cast<int8_t>(a);
    case Op::kToShort: return static_cast<int16_t>(a);
    case Op::kConvert: return convert(signed_a, node.type);
    case Op::kZeroExtend:
    case Op::kBitcast: return a;
    default: return std::nullopt;
  }
  // clang-format on
}

template <typename Float>
std::optional<int64_t> fold_floating(const Node& node) {
  auto a = value_of<Float>(*node.input(0));
  auto b = value_of<Float>(*node.inputs.back());
  // clang-format off
  switch (node.op) {
    case Op::kAdd: return bits_of(a + b);
    case Op::kSub: return bits_of(a - b);
    case Op::kMul: return bits_of(a * b);
    case Op::kDiv: return bits_of(a / b);
    case Op::kNeg: return bits_of(-a);
    case Op::kAbs: return bits_of(std::fabs(a));
    case Op::kConvert: return convert(a, node.type);
    case Op::kBitcast: return node.input(0)->bits;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace

std::optional<int64_t> fold(const Node& node) {
  if (node.op < Op::kAdd || node.op > Op::kBitcast) return std::nullopt;
  for (const Node* input : node.inputs) {
    if (!input->is_constant()) return std::nullopt;
  }
  switch (node.input(0)->type) {
    case Type::kInt:
      return fold_integral<int32_t>(node);
    case Type::kLong:
      return fold_integral<int64_t>(node);
    case Type::kFloat:
      return fold_floating<float>(node);
    default:
      return fold_floating<double>(node);
  }
}

bool fold(Condition condition, const Node& a, const Node& b) {
  bool is_unsigned = condition >= Condition::kBelow;
  bool less = is_unsigned ? static_cast<uint64_t>(a.bits) < static_cast<uint64_t>(b.bits) : a.bits < b.bits;
  bool equal = a.bits == b.bits;
  if (is_floating(a.type)) {
    double x = a.type == Type::kFloat ? value_of<float>(a) : value_of<double>(a);
    double y = a.type == Type::kFloat ? value_of<float>(b) : value_of<double>(b);
    if (std::isunordered(x, y)) return is_unsigned || condition == Condition::kNotEqual;
    less = x < y;
    equal = x == y;
  }
  return (outcomes_of(condition) & (less ? kIsLess : equal ? kIsEqual : kIsGreater)) != 0;
}

}  // namespace bromo::compiler
