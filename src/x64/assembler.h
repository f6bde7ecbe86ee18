#pragma once

// Xbyak's instructions, with cheaper labels and a buffer that grows and is then installed in the code heap.

#include <xbyak/xbyak.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "abi/registers.h"
#include "model/code_heap.h"
#include "support/check.h"
#include "x64/entries.h"

namespace bromo::x64 {

using Xbyak::Address;
using Xbyak::Reg32;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;

inline Reg64 reg(abi::Gpr gpr) { return Reg64(static_cast<int>(gpr)); }

// The processor's condition codes.
enum class Cc : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,
  kAboveEqual,
  kEqual,
  kNotEqual,
  kBelowEqual,
  kAbove,
  kSign,
  kNoSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterEqual,
  kLessEqual,
  kGreater,
  kCarry = kBelow,
  kNoCarry = kAboveEqual,
  kZero = kEqual,
  kNotZero = kNotEqual,
};

constexpr Cc negate(Cc condition) { return static_cast<Cc>(static_cast<uint8_t>(condition) ^ 1U); }

// A place in the code. Until it is bound, its uses are chained through their own displacement fields, so a
// label allocates nothing and may be moved.
class Label {
 public:
  bool is_bound() const { return position_ >= 0; }
  bool is_used() const { return last_use_ != 0 || last_short_use_ != 0; }  // Meaningful until bound.
  uint32_t position() const { return static_cast<uint32_t>(position_); }

 private:
  friend class Assembler;

  int32_t position_ = -1;
  uint32_t last_use_ = 0;  // Where the field ends.
  uint32_t last_short_use_ = 0;
};

// kShort promises that a forward jump goes less than 128 bytes. Backward jumps are short whenever they can
// be.
enum class Reach : uint8_t { kFar, kShort };

class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(size_t initial_capacity = 4096);

  uint32_t offset() const { return static_cast<uint32_t>(getSize()); }

  void bind(Label& label);
  void jump(Label& target, Reach reach = Reach::kFar);
  void jump_if(Cc condition, Label& target, Reach reach = Reach::kFar);
  void call_label(Label& target);
  void load_address(Reg64 result, Label& label);
  // The distance from the end of these four bytes to the label. It completes any instruction that ends in a
  // rip-relative operand: emit that with [rip + 0], then call retarget().
  void emit_distance(Label& label);
  void retarget(Label& label);

  void set_if(Cc condition, Reg64 result);  // Writes the low byte only.
  void move_if(Cc condition, const Xbyak::Reg& result, const Xbyak::Reg& source);
  // Pads with long no-ops. Installed code starts on a multiple of 32.
  void align_to(uint32_t alignment);

  void call_entry(Entry entry) { call(qword[r12 + displacement_of(entry)]); }
  void jump_to_entry(Entry entry) { jmp(qword[r12 + displacement_of(entry)]); }

  // A label that lasts as long as the assembler.
  Label& new_label() { return labels_.emplace_back(); }
  // Returns the label of rarely run code, which `emit` will write after the rest. It must end in a jump.
  Label& defer(std::function<void()> emit);
  void emit_deferred();

  // Emits what was deferred and copies the code. Null if the code heap is full.
  CodeBlob* try_install(CodeKind kind, const char* name);
  // For code that the VM cannot do without.
  const uint8_t* install(CodeKind kind, const char* name);

 private:
  struct Deferred {
    Label* label;
    std::function<void()> emit;
  };

  // Emits the two-byte form and returns true, if that will reach.
  bool try_short_jump(uint8_t opcode, Label& target, Reach reach);

  std::deque<Label> labels_;
  std::vector<Deferred> deferred_;
  uint32_t unbound_uses_ = 0;
};

}  // namespace bromo::x64
