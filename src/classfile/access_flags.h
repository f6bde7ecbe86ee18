#pragma once

#include <cstdint>

namespace bromo {

// The access_flags of a class, field or method. Some bits mean different things for each.
struct AccessFlags {
  static constexpr uint16_t kPublic = 0x0001;
  static constexpr uint16_t kPrivate = 0x0002;
  static constexpr uint16_t kProtected = 0x0004;
  static constexpr uint16_t kStatic = 0x0008;
  static constexpr uint16_t kFinal = 0x0010;
  static constexpr uint16_t kSynchronized = 0x0020;
  static constexpr uint16_t kSuper = 0x0020;
  static constexpr uint16_t kVolatile = 0x0040;
  static constexpr uint16_t kBridge = 0x0040;
  static constexpr uint16_t kTransient = 0x0080;
  static constexpr uint16_t kVarargs = 0x0080;
  static constexpr uint16_t kNative = 0x0100;
  static constexpr uint16_t kInterface = 0x0200;
  static constexpr uint16_t kAbstract = 0x0400;
  static constexpr uint16_t kStrict = 0x0800;
  static constexpr uint16_t kSynthetic = 0x1000;
  static constexpr uint16_t kAnnotation = 0x2000;
  static constexpr uint16_t kEnum = 0x4000;
  static constexpr uint16_t kModule = 0x8000;

  uint16_t bits = 0;

  constexpr bool has_any(unsigned mask) const { return (bits & mask) != 0; }
  constexpr bool is_public() const { return has_any(kPublic); }
  constexpr bool is_private() const { return has_any(kPrivate); }
  constexpr bool is_protected() const { return has_any(kProtected); }
  constexpr bool is_static() const { return has_any(kStatic); }
  constexpr bool is_final() const { return has_any(kFinal); }
  constexpr bool is_synchronized() const { return has_any(kSynchronized); }
  constexpr bool is_super() const { return has_any(kSuper); }
  constexpr bool is_volatile() const { return has_any(kVolatile); }
  constexpr bool is_bridge() const { return has_any(kBridge); }
  constexpr bool is_transient() const { return has_any(kTransient); }
  constexpr bool is_varargs() const { return has_any(kVarargs); }
  constexpr bool is_native() const { return has_any(kNative); }
  constexpr bool is_interface() const { return has_any(kInterface); }
  constexpr bool is_abstract() const { return has_any(kAbstract); }
  constexpr bool is_strict() const { return has_any(kStrict); }
  constexpr bool is_synthetic() const { return has_any(kSynthetic); }
  constexpr bool is_annotation() const { return has_any(kAnnotation); }
  constexpr bool is_enum() const { return has_any(kEnum); }
  constexpr bool is_module() const { return has_any(kModule); }
  constexpr bool is_package_private() const { return !has_any(kPublic | kPrivate | kProtected); }

  constexpr bool operator==(const AccessFlags&) const = default;
};

}  // namespace bromo
