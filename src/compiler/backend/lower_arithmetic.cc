#include <utility>

#include "compiler/backend/lowering.h"

namespace bromo::compiler {
namespace {

using lir::Role;

constexpr uint8_t kRoundToNearest = 8;
constexpr uint8_t kRoundDown = 9;
constexpr uint8_t kRoundUp = 10;

int width_in_bits(const Node* node) { return node->type == Type::kLong ? 64 : 32; }

template <typename Right>
void apply(CodeGenerator& g, Op op, const Xbyak::Reg32e& result, const Right& right) {
  switch (op) {
    case Op::kAdd:
      return g.add(result, right);
    case Op::kSub:
      return g.sub(result, right);
    case Op::kAnd:
      return g.and_(result, right);
    case Op::kOr:
      return g.or_(result, right);
    default:
      return g.xor_(result, right);
  }
}

// Puts one operand of a commutative operation in `result`, and returns the other.
OperandId start_with_either(CodeGenerator& g, OperandId result, OperandId left, OperandId right) {
  if (g.same(result, right)) return left;
  g.copy(result, left);
  return right;
}

}  // namespace

void Lowering::lower_arithmetic(const Node* node) {
  if (node->is(Op::kConvert)) return lower_convert(node);
  if (node->is(Op::kBitcast)) return lower_unary(node);
  if (is_floating(node->type)) return lower_floating(node);
  switch (node->op) {
    case Op::kAdd:
      return lower_add(node);
    case Op::kSub:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return lower_binary(node);
    case Op::kMul:
      return lower_multiply(node);
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh:
      return lower_multiply_high(node);
    case Op::kDiv:
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem:
      return lower_divide(node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      return lower_shift(node);
    default:
      return lower_unary(node);
  }
}

void Lowering::lower_add(const Node* node) {
  const OperandId left = use_any(node->input(0));
  const Source right = use_or_immediate(node->input(1), Role::kAnyUse);
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    const auto is_elsewhere = [&](OperandId id) {
      return g.location(id).is_register() && !g.same(id, result);
    };
    if (right.is_immediate()) {
      if (is_elsewhere(left)) return g.lea(g.gpr(result), g.ptr[g.r64(left) + right.immediate]);
      g.copy(result, left);
      return g.add(g.gpr(result), right.immediate);
    }
    if (is_elsewhere(left) && is_elsewhere(right.operand)) {
      return g.lea(g.gpr(result), g.ptr[g.r64(left) + g.r64(right.operand)]);
    }
    g.add(g.gpr(result), *g.any(start_with_either(g, result, left, right.operand)));
  });
}

void Lowering::lower_binary(const Node* node) {
  const Op op = node->op;
  const OperandId left = use_any(node->input(0));
  if (op == Op::kAnd && node->input(1)->is_constant(UINT32_MAX)) {
    const OperandId result = define(node);
    return emit([=](CodeGenerator& g) {
      g.copy(result, left);
      g.mov(g.r32(result), g.r32(result));
    });
  }
  const Source right = use_or_immediate(node->input(1), op == Op::kSub ? Role::kLateUse : Role::kAnyUse);
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    if (!right.is_immediate()) {
      return apply(g, op, g.gpr(result), *g.any(start_with_either(g, result, left, right.operand)));
    }
    if (op == Op::kAnd && g.location(left).is_register()) {
      if (right.immediate == UINT8_MAX) return g.movzx(g.r32(result), g.r32(left).cvt8());
      if (right.immediate == UINT16_MAX) return g.movzx(g.r32(result), g.r32(left).cvt16());
    }
    g.copy(result, left);
    apply(g, op, g.gpr(result), static_cast<uint32_t>(right.immediate));
  });
}

void Lowering::lower_multiply(const Node* node) {
  const OperandId left = use_any(node->input(0));
  const Source right = use_or_immediate(node->input(1), Role::kAnyUse);
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    if (!right.is_immediate()) {
      return g.imul(g.gpr(result), *g.any(start_with_either(g, result, left, right.operand)));
    }
    const int32_t factor = right.immediate;
    if ((factor == 3 || factor == 5 || factor == 9) && g.location(left).is_register()) {
      return g.lea(g.gpr(result), g.ptr[g.r64(left) + g.r64(left) * (factor - 1)]);
    }
    g.imul(g.gpr(result), *g.any(left), factor);
  });
}

void Lowering::lower_multiply_high(const Node* node) {
  const OperandId left = use_any(node->input(0));
  use_in(node->input(1), Register::kRax);
  define(node, Register::kRdx);
  emit([=](CodeGenerator& g) { node->is(Op::kMulHigh) ? g.imul(*g.any(left)) : g.mul(*g.any(left)); });
}

void Lowering::lower_divide(const Node* node) {
  const bool is_remainder = node->is(Op::kRem) || node->is(Op::kUnsignedRem);
  const bool is_signed = node->is(Op::kDiv) || node->is(Op::kRem);
  const bool may_be_minus_one = !node->input(1)->is_constant() || node->input(1)->is_constant(-1);
  const OperandId dividend = use_in(node->input(0), Register::kRax);
  const OperandId divisor = use(node->input(1));
  if (!is_remainder) temporary(Register::kRdx);
  define(node, is_remainder ? Register::kRdx : Register::kRax);
  emit([=](CodeGenerator& g) {
    if (!is_signed) {
      g.xor_(g.edx, g.edx);
      return g.div(g.gpr(divisor));
    }
    Label& done = g.new_label();
    if (may_be_minus_one) {
      // The processor traps where the least integer divided by -1 should wrap around.
      g.cmp(g.gpr(divisor), -1);
      g.jump_if(Cc::kEqual, g.defer([=, &g, &done] {
        is_remainder ? g.xor_(g.edx, g.edx) : g.neg(g.gpr(dividend));
        g.jump(done);
      }));
    }
    node->type == Type::kLong ? g.cqo() : g.cdq();
    g.idiv(g.gpr(divisor));
    g.bind(done);
  });
}

void Lowering::lower_shift(const Node* node) {
  const Op op = node->op;
  const OperandId value = use_any(node->input(0));
  if (node->input(1)->is_constant()) {
    const int mask = width_in_bits(node) - 1;
    const int count = static_cast<int>(node->input(1)->bits) & mask;
    const OperandId result = define(node);
    return emit([=](CodeGenerator& g) {
      const Xbyak::Reg32e target = g.gpr(result);
      if (op == Op::kRotateLeft) return g.rorx(target, *g.any(value), -count & mask);
      g.copy(result, value);
      op == Op::kShl ? g.shl(target, count) : op == Op::kShr ? g.sar(target, count) : g.shr(target, count);
    });
  }
  const OperandId count =
      op == Op::kRotateLeft ? use_in(node->input(1), Register::kRcx) : use(node->input(1));
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    const Xbyak::Reg32e target = g.gpr(result);
    const Xbyak::Reg32e by(g.r32(count).getIdx(), width_in_bits(node));
    switch (op) {
      case Op::kShl:
        return g.shlx(target, *g.any(value), by);
      case Op::kShr:
        return g.sarx(target, *g.any(value), by);
      case Op::kUnsignedShr:
        return g.shrx(target, *g.any(value), by);
      default:
        g.copy(result, value);
        return g.rol(target, g.cl);
    }
  });
}

void Lowering::lower_unary(const Node* node) {
  const OperandId value = use(node->input(0));
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    if (node->is(Op::kBitcast)) return g.copy(result, value);
    const Xbyak::Reg32e target(g.r32(result).getIdx(), width_in_bits(node->input(0)));
    switch (node->op) {
      case Op::kNeg:
        g.copy(result, value);
        return g.neg(target);
      case Op::kReverseBytes:
        g.copy(result, value);
        return g.bswap(target);
      case Op::kBitCount:
        return g.popcnt(target, g.gpr(value));
      case Op::kLeadingZeros:
        return g.lzcnt(target, g.gpr(value));
      case Op::kTrailingZeros:
        return g.tzcnt(target, g.gpr(value));
      case Op::kToByte:
        return g.movsx(target, g.r32(value).cvt8());
      case Op::kToShort:
        return g.movsx(target, g.r32(value).cvt16());
      case Op::kZeroExtend:
        return g.copy(result, value);
      default:
        fatal(name_of(node->op));
    }
  });
}

void Lowering::lower_floating(const Node* node) {
  const bool is_double = node->type == Type::kDouble;
  if (node->is(Op::kNeg) || node->is(Op::kAbs)) return lower_sign(node);
  if (node->is(Op::kRem)) {
    return lower_leaf_call(node, is_double ? x64::Entry::kDoubleRemainder : x64::Entry::kFloatRemainder);
  }
  if (node->is(Op::kFma)) {
    const OperandId addend = use_any(node->input(2));
    const OperandId a = use_late(node->input(0));
    const OperandId b = use_late(node->input(1));
    const OperandId result = define(node);
    return emit([=](CodeGenerator& g) {
      g.copy(result, addend);
      is_double ? g.vfmadd231sd(g.xmm(result), g.xmm(a), g.xmm(b))
                : g.vfmadd231ss(g.xmm(result), g.xmm(a), g.xmm(b));
    });
  }
  const OperandId left = use(node->input(0));
  const OperandId right = node->inputs.size() > 1 ? use_any(node->input(1)) : left;
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    const Xbyak::Xmm r = g.xmm(result);
    const Xbyak::Xmm a = g.xmm(left);
    const RegisterOrSlot b = g.any(right);
    const auto round = [&](uint8_t mode) {
      is_double ? g.vroundsd(r, a, a, mode) : g.vroundss(r, a, a, mode);
    };
    switch (node->op) {
      case Op::kAdd:
        return is_double ? g.vaddsd(r, a, *b) : g.vaddss(r, a, *b);
      case Op::kSub:
        return is_double ? g.vsubsd(r, a, *b) : g.vsubss(r, a, *b);
      case Op::kMul:
        return is_double ? g.vmulsd(r, a, *b) : g.vmulss(r, a, *b);
      case Op::kDiv:
        return is_double ? g.vdivsd(r, a, *b) : g.vdivss(r, a, *b);
      case Op::kSqrt:
        return is_double ? g.vsqrtsd(r, a, a) : g.vsqrtss(r, a, a);
      case Op::kFloor:
        return round(kRoundDown);
      case Op::kCeil:
        return round(kRoundUp);
      case Op::kRint:
        return round(kRoundToNearest);
      default:
        fatal(name_of(node->op));
    }
  });
}

void Lowering::lower_sign(const Node* node) {
  const int64_t sign = node->type == Type::kDouble ? INT64_MIN : int64_t{1} << 31;
  const OperandId value = use(node->input(0));
  const OperandId mask = use(graph_.constant(node->type, sign));
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    node->is(Op::kNeg) ? g.vxorps(g.xmm(result), g.xmm(mask), g.xmm(value))
                       : g.vandnps(g.xmm(result), g.xmm(mask), g.xmm(value));
  });
}

void Lowering::lower_convert(const Node* node) {
  const Type from = node->input(0)->type;
  const Type to = node->type;
  const OperandId value = use(node->input(0));
  const OperandId result = define(node);
  emit([=](CodeGenerator& g) {
    if (is_floating(from) && is_floating(to)) {
      const Xbyak::Xmm source = g.xmm(value);
      to == Type::kDouble ? g.vcvtss2sd(g.xmm(result), source, source)
                          : g.vcvtsd2ss(g.xmm(result), source, source);
    } else if (is_floating(from)) {
      g.truncate(g.gpr(result), g.xmm(value), from == Type::kDouble, g.xmm15);
    } else if (is_floating(to)) {
      // Clearing the register spares the conversion a wait for its old content.
      const Xbyak::Xmm target = g.xmm(result);
      g.vxorps(target, target, target);
      to == Type::kDouble ? g.vcvtsi2sd(target, target, g.gpr(value))
                          : g.vcvtsi2ss(target, target, g.gpr(value));
    } else {
      to == Type::kLong ? g.movsxd(g.r64(result), g.r32(value)) : g.mov(g.r32(result), g.r32(value));
    }
  });
}

}  // namespace bromo::compiler
