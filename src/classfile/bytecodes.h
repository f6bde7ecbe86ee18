#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "classfile/big_endian.h"
#include "classfile/opcode_table.h"
#include "classfile/value_type.h"

namespace bromo::classfile {

enum class Opcode : uint8_t {
#define BROMO_OPCODE(enumerator, mnemonic, length, effect, control) enumerator,
  BROMO_OPCODES(BROMO_OPCODE)
#undef BROMO_OPCODE
};

inline constexpr unsigned kOpcodeCount = static_cast<unsigned>(Opcode::kJsrW) + 1;

constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) {
  return first <= opcode && opcode <= last;
}
constexpr unsigned operator-(Opcode opcode, Opcode first) {
  return static_cast<unsigned>(opcode) - static_cast<unsigned>(first);
}
constexpr bool is_invoke(Opcode opcode) {
  return is_between(opcode, Opcode::kInvokevirtual, Opcode::kInvokedynamic);
}
constexpr bool invoke_has_receiver(Opcode opcode) {
  return opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
}
constexpr bool is_array_load(Opcode opcode) { return is_between(opcode, Opcode::kIaload, Opcode::kSaload); }
constexpr bool is_array_store(Opcode opcode) {
  return is_between(opcode, Opcode::kIastore, Opcode::kSastore);
}

// The types in the order in which each family of loads, stores and returns lists them.
inline constexpr std::array kOpcodeTypes = {ValueType::kInt,    ValueType::kLong,      ValueType::kFloat,
                                            ValueType::kDouble, ValueType::kReference, ValueType::kByte,
                                            ValueType::kChar,   ValueType::kShort};

// For an array load or store. kByte also stands for kBoolean.
constexpr ValueType array_element_type(Opcode opcode) {
  return kOpcodeTypes[opcode - (is_array_load(opcode) ? Opcode::kIaload : Opcode::kIastore)];
}

// Where an instruction goes when it does not throw.
enum class Control : uint8_t { kNext, kBranch, kJump, kSwitch, kJsr, kRet, kReturn, kThrow };

// What an instruction does to a local. iinc and ret only read it, as far as types and liveness go.
enum class LocalUse : uint8_t { kNone, kLoad, kStore, kIncrement, kRet };

struct OpcodeInfo {
  static constexpr uint8_t kIndexIsOperand = 0xff;

  uint8_t length = 0;
  Control control = Control::kNext;
  LocalUse local_use = LocalUse::kNone;
  ValueType local_type = ValueType::kVoid;
  uint8_t local_index = kIndexIsOperand;

  // The effect's two halves in the letters of opcode_table.h, NUL-terminated, and their sizes in slots.
  bool has_fixed_effect = false;
  std::array<char, 5> pops{};
  std::array<char, 7> pushes{};
  uint8_t popped_slots = 0;
  uint8_t pushed_slots = 0;
};

// Bytes that are no opcode have a length of 0.
extern const std::array<OpcodeInfo, 256> kOpcodeInfo;

inline const OpcodeInfo& info_of(Opcode opcode) { return kOpcodeInfo[static_cast<uint8_t>(opcode)]; }
std::string_view mnemonic(Opcode opcode);

// A tableswitch or lookupswitch. Targets are bytecode indices.
class Switch {
 public:
  Switch(const uint8_t* code, uint32_t bci)
      : operands_(code + operands_bci(bci)),
        bci_(bci),
        is_table_(Opcode{code[bci]} == Opcode::kTableswitch) {}

  static uint32_t operands_bci(uint32_t bci) { return (bci + 4) & ~3U; }

  bool is_table() const { return is_table_; }
  uint32_t default_target() const { return bci_ + word(0); }
  uint32_t case_count() const { return is_table_ ? word(2) - word(1) + 1 : word(1); }
  int32_t key(uint32_t i) const { return static_cast<int32_t>(is_table_ ? word(1) + i : word(2 + 2 * i)); }
  uint32_t target(uint32_t i) const { return bci_ + word(3 + (is_table_ ? i : 2 * i)); }
  uint32_t length() const {
    return operands_bci(bci_) - bci_ + (is_table_ ? 12 + 4 * case_count() : 8 + 8 * case_count());
  }

 private:
  uint32_t word(size_t i) const { return read_u4(operands_ + 4 * i); }

  const uint8_t* operands_;
  uint32_t bci_;
  bool is_table_;
};

// One instruction of well-formed code. A `wide` prefix is folded in: opcode() is never kWide.
class Instruction {
 public:
  Instruction(std::span<const uint8_t> code, uint32_t bci)
      : start_(code.data() + bci), bci_(bci), opcode_{start_[is_wide() ? 1 : 0]} {}

  // For code that is not yet verified: nothing, unless a whole instruction lies at `bci`.
  static std::optional<Instruction> decode(std::span<const uint8_t> code, uint32_t bci);

  uint32_t bci() const { return bci_; }
  Opcode opcode() const { return opcode_; }
  const OpcodeInfo& info() const { return info_of(opcode_); }
  bool is_wide() const { return Opcode{*start_} == Opcode::kWide; }
  uint32_t length() const {
    const uint32_t fixed = kOpcodeInfo[*start_].length;
    if (fixed != 0) return fixed;
    return is_wide() ? 2 * info().length : as_switch().length();
  }
  uint32_t next_bci() const { return bci_ + length(); }
  bool falls_through() const { return info().control <= Control::kBranch; }
  std::span<const uint8_t> bytes() const { return {start_, length()}; }

  // For loads, stores, iinc and ret, in all their forms.
  uint16_t local_index() const {
    if (info().local_index != OpcodeInfo::kIndexIsOperand) return info().local_index;
    return is_wide() ? read_u2(start_ + 2) : start_[1];
  }
  int32_t increment() const {
    return is_wide() ? static_cast<int16_t>(read_u2(start_ + 4)) : int16_t{static_cast<int8_t>(start_[2])};
  }

  // For bipush and sipush.
  int32_t immediate() const {
    return opcode_ == Opcode::kBipush ? int16_t{static_cast<int8_t>(start_[1])}
                                      : static_cast<int16_t>(read_u2(start_ + 1));
  }
  uint16_t constant_index() const { return opcode_ == Opcode::kLdc ? start_[1] : read_u2(start_ + 1); }
  ValueType newarray_type() const { return static_cast<ValueType>(start_[1] - 4); }
  uint8_t dimensions() const { return start_[3]; }

  // For branches, gotos and jsrs.
  uint32_t target() const {
    return bci_ +
           (opcode_ >= Opcode::kGotoW ? read_s4(start_ + 1) : static_cast<int16_t>(read_u2(start_ + 1)));
  }
  Switch as_switch() const { return {start_ - bci_, bci_}; }

  // Visits every target that the instruction names, repeats included. A switch's default comes first.
  template <typename Visit>
  void for_each_target(Visit visit) const {
    const Control control = info().control;
    if (control == Control::kSwitch) {
      const Switch cases = as_switch();
      visit(cases.default_target());
      for (uint32_t i = 0, count = cases.case_count(); i < count; ++i) visit(cases.target(i));
    } else if (control == Control::kBranch || control == Control::kJump || control == Control::kJsr) {
      visit(target());
    }
  }

 private:
  const uint8_t* start_;
  uint32_t bci_;
  Opcode opcode_;
};

// `for (Instruction instruction : Instructions(code))`, over all of it or over [start, end).
class Instructions {
 public:
  struct Iterator {
    std::span<const uint8_t> code;
    uint32_t bci;

    Instruction operator*() const { return {code, bci}; }
    void operator++() { bci = (**this).next_bci(); }
    bool operator!=(uint32_t end) const { return bci < end; }
  };

  explicit Instructions(std::span<const uint8_t> code)
      : Instructions(code, 0, static_cast<uint32_t>(code.size())) {}
  Instructions(std::span<const uint8_t> code, uint32_t start, uint32_t end)
      : start_{code, start}, end_(end) {}

  Iterator begin() const { return start_; }
  uint32_t end() const { return end_; }

 private:
  Iterator start_;
  uint32_t end_;
};

}  // namespace bromo::classfile
