#pragma once

#include <array>
#include <cstdint>

namespace bromo::abi {

// In the processor's own numbering.
enum class Gpr : uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15
};

inline constexpr Gpr kThreadRegister = Gpr::kR15;  // A ThreadState*, which is also its Thread*.
inline constexpr Gpr kBaseRegister = Gpr::kR12;
inline constexpr Gpr kMethodRegister = Gpr::kRbx;
inline constexpr Gpr kResultRegister = Gpr::kRax;

// By JVM argument slot.
inline constexpr std::array kArgumentRegisters{Gpr::kRdi, Gpr::kRsi, Gpr::kRdx, Gpr::kRcx,
                                               Gpr::kR8,  Gpr::kR9,  Gpr::kR10, Gpr::kR11};

}  // namespace bromo::abi
