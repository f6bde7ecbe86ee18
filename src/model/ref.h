#pragma once

#include <cstdint>

#include "model/address_space.h"

namespace bromo {

inline constexpr unsigned kRefShift = 3;
inline constexpr size_t kObjectAlignment = size_t{1} << kRefShift;

// A reference to a Java object. It goes stale at the next safepoint unless a root holds it; see Handle.
class Ref {
 public:
  constexpr Ref() = default;
  constexpr explicit Ref(uint32_t bits) : bits_(bits) {}
  static Ref at(const void* address) {
    return Ref(static_cast<uint32_t>((static_cast<const std::byte*>(address) - address_base) >> kRefShift));
  }

  constexpr uint32_t bits() const { return bits_; }
  std::byte* address() const { return address_base + (size_t{bits_} << kRefShift); }
  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr bool operator==(const Ref&) const = default;

 private:
  uint32_t bits_ = 0;
};

}  // namespace bromo
