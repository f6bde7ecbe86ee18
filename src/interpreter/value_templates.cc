// Instructions that touch only the frame: constants, locals, shuffles and arithmetic.

#include <bit>
#include <string_view>
#include <utility>

#include "interpreter/generator.h"

namespace bromo::interpreter {
namespace {

constexpr unsigned kLocalTypeCount = 5;  // int, long, float, double, reference
constexpr unsigned kShortFormCount = 4;  // iload_0 to iload_3

// Arithmetic opcodes come in runs of four types; shifts and logic in runs of two.
enum Arithmetic : unsigned { kAdd = 0, kSub = 4, kMul = 8, kDiv = 12, kRem = 16, kNeg = 20 };
enum Shift : unsigned { kShl = 0, kShr = 2, kUnsignedShr = 4 };
enum Logic : unsigned { kAnd = 0, kOr = 2, kXor = 4 };

Xbyak::Reg32e sized(Reg64 gpr, unsigned slots) { return Xbyak::Reg32e(gpr.getIdx(), slots == 2 ? 64 : 32); }

}  // namespace

void Generator::emit_constants() {
  begin(Opcode::kNop);
  next();

  const auto constant = [this](Opcode opcode, uint64_t bits) {
    begin(opcode);
    mov(rax, bits);
    push_and_next(0, classfile::info_of(opcode).pushed_slots);
  };
  constant(Opcode::kAconstNull, 0);
  for (unsigned i = 0; i <= Opcode::kIconst5 - Opcode::kIconstM1; ++i) constant(Opcode::kIconstM1 + i, i - 1);
  for (unsigned i = 0; i < 2; ++i) constant(Opcode::kLconst0 + i, i);
  for (unsigned i = 0; i < 3; ++i)
    constant(Opcode::kFconst0 + i, std::bit_cast<uint32_t>(static_cast<float>(i)));
  for (unsigned i = 0; i < 2; ++i)
    constant(Opcode::kDconst0 + i, std::bit_cast<uint64_t>(static_cast<double>(i)));

  begin(Opcode::kBipush);
  movsx(eax, byte[r13 + 1]);
  push_and_next(0, 1);

  begin(Opcode::kSipush);
  load_u2(rax);
  cwde();
  push_and_next(0, 1);

  for (const Opcode opcode : {Opcode::kLdc, Opcode::kLdcW, Opcode::kLdc2W}) {
    const unsigned slots = opcode == Opcode::kLdc2W ? 2 : 1;
    begin(opcode);
    load_resolved_entry();
    movsxd(rax, ebx);
    mov(sized(rax, slots), ptr[r12 + rax]);
    push_and_next(0, slots);
  }
}

// A narrow local is read with 32 bits, because iinc writes it so and a wider load would stall on that store.
void Generator::emit_locals() {
  for (unsigned type = 0; type < kLocalTypeCount; ++type) {
    const unsigned slots = slot_count(classfile::kOpcodeTypes[type]);

    begin(Opcode::kIload + type);
    movzx(eax, byte[r13 + 1]);
    mov(sized(rax, slots), ptr[local(rax)]);
    push_and_next(0, slots);

    begin(Opcode::kIstore + type, slots);
    movzx(ecx, byte[r13 + 1]);
    mov(qword[local(rcx)], rax);
    next(slots);

    for (unsigned index = 0; index < kShortFormCount; ++index) {
      begin(Opcode::kIload0 + (type * kShortFormCount + index));
      mov(sized(rax, slots), ptr[local(index)]);
      push_and_next(0, slots);

      begin(Opcode::kIstore0 + (type * kShortFormCount + index), slots);
      mov(qword[local(index)], rax);
      next(slots);
    }
  }

  begin(Opcode::kIinc);
  movzx(ecx, byte[r13 + 1]);
  movsx(edx, byte[r13 + 2]);
  add(dword[local(rcx)], edx);
  next();
}

void Generator::emit_wide() {
  begin(Opcode::kWide);
  load_u2(rdx, 2);
  const auto form = [this](Opcode opcode, const auto& emit) {
    Label other;
    cmp(byte[r13 + 1], static_cast<int8_t>(opcode));
    jump_if(Cc::kNotEqual, other, Reach::kShort);
    length_ = 2 * classfile::info_of(opcode).length;
    emit();
    bind(other);
  };

  for (unsigned type = 0; type < kLocalTypeCount; ++type) {
    const unsigned slots = slot_count(classfile::kOpcodeTypes[type]);
    form(Opcode::kIload + type, [&] {
      mov(rax, qword[local(rdx)]);
      push_and_next(0, slots);
    });
    form(Opcode::kIstore + type, [&] {
      mov(rax, qword[operand(slots)]);
      mov(qword[local(rdx)], rax);
      next(slots);
    });
  }
  form(Opcode::kIinc, [&] {
    load_u2(rax, 4);
    cwde();
    add(dword[local(rdx)], eax);
    next();
  });
  int3();
}

// The opcode table spells out each shuffle: "01:101" is dup_x1.
void Generator::emit_shuffles() {
  begin(Opcode::kDup, 1);
  push_and_next(0, 1);

  const std::array held{rax, rdx, rsi, rdi};
  for (const Opcode opcode : {Opcode::kPop, Opcode::kPop2, Opcode::kDupX1, Opcode::kDupX2, Opcode::kDup2,
                              Opcode::kDup2X1, Opcode::kDup2X2, Opcode::kSwap}) {
    const classfile::OpcodeInfo& info = classfile::info_of(opcode);
    begin(opcode);
    if (info.pushed_slots != 0) {
      for (unsigned i = 0; i < info.popped_slots; ++i) mov(held[i], qword[operand(info.popped_slots - i)]);
    }
    for (unsigned i = 0; i < info.pushed_slots; ++i) {
      const auto source = static_cast<unsigned>(info.pushes[i] - '0');
      if (source != i) mov(qword[operand(info.popped_slots) + i * kSlotSize], held[source]);
    }
    next(unsigned{info.popped_slots} - info.pushed_slots);
  }
}

void Generator::emit_integer_arithmetic(Opcode add_opcode, Opcode shl_opcode, Opcode and_opcode,
                                        unsigned slots) {
  const Xbyak::Reg32e value = sized(rax, slots);
  const Address left = ptr[operand(2 * slots)];
  const auto binary = [&](Opcode opcode, const auto& compute) {
    begin(opcode, slots);
    compute();
    push_and_next(2 * slots, slots);
  };
  binary(add_opcode + kAdd, [&] { add(value, left); });
  binary(add_opcode + kSub, [&] {
    neg(value);
    add(value, left);
  });
  binary(add_opcode + kMul, [&] { imul(value, left); });
  binary(and_opcode + kAnd, [&] { and_(value, left); });
  binary(and_opcode + kOr, [&] { or_(value, left); });
  binary(and_opcode + kXor, [&] { xor_(value, left); });
  emit_division(add_opcode + kDiv, slots, false);
  emit_division(add_opcode + kRem, slots, true);

  begin(add_opcode + kNeg, slots);
  neg(value);
  push_and_next(slots, slots);

  const auto shift = [&](Opcode opcode, const auto& compute) {
    begin(opcode, 1);
    mov(ecx, eax);
    mov(value, ptr[operand(slots + 1)]);
    compute();
    push_and_next(slots + 1, slots);
  };
  shift(shl_opcode + kShl, [&] { shl(value, cl); });
  shift(shl_opcode + kShr, [&] { sar(value, cl); });
  shift(shl_opcode + kUnsignedShr, [&] { shr(value, cl); });
}

void Generator::emit_division(Opcode opcode, unsigned slots, bool wants_remainder) {
  const Xbyak::Reg32e value = sized(rax, slots);
  const Xbyak::Reg32e divisor = sized(rcx, slots);
  Label by_minus_one;

  begin(opcode, slots);
  mov(divisor, value);
  mov(value, ptr[operand(2 * slots)]);
  test(divisor, divisor);
  jump_if(Cc::kZero, throw_through(Entry::kThrowDivisionByZero));
  cmp(divisor, -1);
  jump_if(Cc::kEqual, by_minus_one, Reach::kShort);
  slots == 2 ? cqo() : cdq();
  idiv(divisor);
  if (wants_remainder) mov(rax, rdx);
  push_and_next(2 * slots, slots);

  // The processor would trap on the least integer.
  bind(by_minus_one);
  wants_remainder ? xor_(eax, eax) : neg(value);
  push_and_next(2 * slots, slots);
}

void Generator::emit_floating_arithmetic(Opcode add_opcode, unsigned slots) {
  const bool is_double = slots == 2;
  const auto binary = [&](Opcode opcode, const auto& compute) {
    begin(opcode, slots);
    movq(xmm0, qword[operand(2 * slots)]);
    movq(xmm1, rax);
    compute();
    movq(rax, xmm0);
    push_and_next(2 * slots, slots);
  };
  binary(add_opcode + kAdd, [&] { is_double ? addsd(xmm0, xmm1) : addss(xmm0, xmm1); });
  binary(add_opcode + kSub, [&] { is_double ? subsd(xmm0, xmm1) : subss(xmm0, xmm1); });
  binary(add_opcode + kMul, [&] { is_double ? mulsd(xmm0, xmm1) : mulss(xmm0, xmm1); });
  binary(add_opcode + kDiv, [&] { is_double ? divsd(xmm0, xmm1) : divss(xmm0, xmm1); });
  binary(add_opcode + kRem,
         [&] { call_entry(is_double ? Entry::kDoubleRemainder : Entry::kFloatRemainder); });

  begin(add_opcode + kNeg, slots);
  btc(rax, is_double ? 63 : 31);
  push_and_next(slots, slots);
}

void Generator::emit_conversions() {
  const auto convert = [this](Opcode opcode, const auto& compute) {
    const classfile::OpcodeInfo& info = classfile::info_of(opcode);
    begin(opcode, info.popped_slots);
    compute(info.popped_slots, info.pushed_slots);
    push_and_next(info.popped_slots, info.pushed_slots);
  };
  convert(Opcode::kI2l, [&](unsigned, unsigned) { cdqe(); });
  convert(Opcode::kL2i, [&](unsigned, unsigned) {});
  convert(Opcode::kI2b, [&](unsigned, unsigned) { movsx(eax, al); });
  convert(Opcode::kI2c, [&](unsigned, unsigned) { movzx(eax, ax); });
  convert(Opcode::kI2s, [&](unsigned, unsigned) { cwde(); });

  for (const Opcode opcode : {Opcode::kI2f, Opcode::kI2d, Opcode::kL2f, Opcode::kL2d}) {
    convert(opcode, [&](unsigned from, unsigned to) {
      xorps(xmm0, xmm0);
      to == 2 ? cvtsi2sd(xmm0, sized(rax, from)) : cvtsi2ss(xmm0, sized(rax, from));
      movq(rax, xmm0);
    });
  }
  for (const Opcode opcode : {Opcode::kF2i, Opcode::kF2l, Opcode::kD2i, Opcode::kD2l}) {
    convert(opcode, [&](unsigned from, unsigned to) {
      movq(xmm0, rax);
      truncate(sized(rax, to), xmm0, from == 2, xmm1);
    });
  }
  for (const Opcode opcode : {Opcode::kF2d, Opcode::kD2f}) {
    convert(opcode, [&](unsigned from, unsigned) {
      movq(xmm0, rax);
      from == 2 ? cvtsd2ss(xmm0, xmm0) : cvtss2sd(xmm0, xmm0);
      movq(rax, xmm0);
    });
  }
}

void Generator::emit_comparisons() {
  // Gives 1 if the first condition holds, -1 if the second does, and otherwise 0.
  const auto push_sign = [this](Cc positive, Cc negative, unsigned slots) {
    set_if(positive, rax);
    set_if(negative, rcx);
    sub(al, cl);
    movsx(eax, al);
    push_and_next(2 * slots, 1);
  };

  begin(Opcode::kLcmp, 2);
  cmp(qword[operand(4)], rax);
  push_sign(Cc::kGreater, Cc::kLess, 2);

  // An unordered comparison reads as "below", so the order of the operands decides what NaN gives.
  for (const Opcode opcode : {Opcode::kFcmpl, Opcode::kFcmpg, Opcode::kDcmpl, Opcode::kDcmpg}) {
    const unsigned slots = opcode >= Opcode::kDcmpl ? 2 : 1;
    const bool nan_is_greater = opcode == Opcode::kFcmpg || opcode == Opcode::kDcmpg;
    begin(opcode, slots);
    movq(nan_is_greater ? xmm1 : xmm0, qword[operand(2 * slots)]);
    movq(nan_is_greater ? xmm0 : xmm1, rax);
    slots == 2 ? ucomisd(xmm0, xmm1) : ucomiss(xmm0, xmm1);
    nan_is_greater ? push_sign(Cc::kBelow, Cc::kAbove, slots) : push_sign(Cc::kAbove, Cc::kBelow, slots);
  }
}

}  // namespace bromo::interpreter
