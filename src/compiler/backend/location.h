#pragma once

#include <bit>
#include <cstdint>

namespace bromo::compiler {

// General registers by their x86 encoding, then the vector registers.
// clang-format off
enum class Register : uint8_t {
  kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15,
  kXmm0, kXmm1, kXmm14 = 30, kXmm15,
  kNone
};
// clang-format on

inline constexpr int kRegisterCount = 32;

constexpr int index_of(Register reg) { return static_cast<int>(reg); }
constexpr bool is_general(Register reg) { return reg < Register::kXmm0; }

class RegisterSet {
 public:
  constexpr RegisterSet() = default;
  constexpr explicit RegisterSet(uint32_t bits) : bits_(bits) {}

  // Register::kNone is in no set.
  constexpr bool has(Register reg) const { return (uint64_t{bits_} >> index_of(reg) & 1) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr int size() const { return std::popcount(bits_); }
  constexpr Register first() const { return static_cast<Register>(std::countr_zero(bits_)); }
  constexpr Register last() const { return static_cast<Register>(std::bit_width(bits_) - 1); }
  constexpr void add(Register reg) { bits_ |= 1U << index_of(reg); }
  constexpr void remove(Register reg) { bits_ &= ~(1U << index_of(reg)); }

  constexpr RegisterSet operator|(RegisterSet other) const { return RegisterSet(bits_ | other.bits_); }
  constexpr RegisterSet operator&(RegisterSet other) const { return RegisterSet(bits_ & other.bits_); }
  constexpr RegisterSet operator-(RegisterSet other) const { return RegisterSet(bits_ & ~other.bits_); }
  constexpr bool operator==(const RegisterSet&) const = default;

  // A set is its own iterator, so a loop sees the members that it had when the loop began.
  constexpr RegisterSet begin() const { return *this; }
  static constexpr RegisterSet end() { return {}; }
  constexpr Register operator*() const { return first(); }
  constexpr void operator++() { bits_ &= bits_ - 1; }

 private:
  uint32_t bits_ = 0;
};

// All but the stack pointer, the base and the thread.
inline constexpr RegisterSet kGeneralRegisters{0x6fef};
// xmm14 holds one value of a cycle of moves. xmm15 is scratch within any one move or instruction.
inline constexpr RegisterSet kVectorRegisters{0x3fff0000};
inline constexpr Register kCycleRegister = Register::kXmm14;

// Where a value is at some point in the code.
class Location {
 public:
  enum class Kind : uint8_t {
    kNowhere,
    kRegister,
    kSlot,      // An 8-byte frame slot, counted up from the stack pointer.
    kHome,      // The value's slot, before slots have numbers.
    kConstant,  // Made afresh whenever it is needed.
  };

  constexpr Location() = default;
  constexpr Location(Register reg) : Location(Kind::kRegister, index_of(reg)) {}
  static constexpr Location slot(uint32_t index) { return {Kind::kSlot, index}; }
  static constexpr Location home() { return {Kind::kHome, 0}; }
  static constexpr Location constant() { return {Kind::kConstant, 0}; }

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 7); }
  constexpr bool is_register() const { return kind() == Kind::kRegister; }
  constexpr bool is_slot() const { return kind() == Kind::kSlot; }
  constexpr bool is_home() const { return kind() == Kind::kHome; }
  constexpr bool is_constant() const { return kind() == Kind::kConstant; }
  constexpr uint32_t index() const { return bits_ >> 3; }
  constexpr Register reg() const { return static_cast<Register>(index()); }

  constexpr bool operator==(const Location&) const = default;

 private:
  constexpr Location(Kind kind, uint32_t index) : bits_(index << 3 | static_cast<uint32_t>(kind)) {}

  uint32_t bits_ = 0;
};

}  // namespace bromo::compiler
