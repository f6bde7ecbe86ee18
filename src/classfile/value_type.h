#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bromo {

// The primitives are in the order of newarray's operand, which starts at 4.
enum class ValueType : uint8_t {
  kBoolean,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
  kReference,
  kVoid
};

inline constexpr unsigned kValueTypeCount = 10;
inline constexpr unsigned kPrimitiveTypeCount = 8;  // Void is not among them.

constexpr bool is_primitive(ValueType type) { return type < ValueType::kReference; }
constexpr bool is_floating(ValueType type) { return type == ValueType::kFloat || type == ValueType::kDouble; }
constexpr bool is_wide(ValueType type) { return type == ValueType::kLong || type == ValueType::kDouble; }

// Bytes in a field or an array element.
constexpr unsigned size_of(ValueType type) { return "\1\2\4\10\1\2\4\10\4\0"[static_cast<unsigned>(type)]; }
constexpr unsigned log2_size_of(ValueType type) {
  return "\0\1\2\3\0\1\2\3\2\0"[static_cast<unsigned>(type)];
}

// Slots among the locals or on the operand stack.
constexpr unsigned slot_count(ValueType type) { return "\1\1\1\2\1\1\1\2\1\0"[static_cast<unsigned>(type)]; }

constexpr char descriptor_letter(ValueType type) { return "ZCFDBSIJLV"[static_cast<unsigned>(type)]; }

constexpr std::string_view java_name(ValueType type) {
  constexpr std::array<std::string_view, kValueTypeCount> kNames = {
      "boolean", "char", "float", "double", "byte", "short", "int", "long", "object", "void"};
  return kNames[static_cast<unsigned>(type)];
}

// From the first letter of a valid descriptor.
constexpr ValueType value_type_of(char letter) {
  switch (letter) {
    case 'Z':
      return ValueType::kBoolean;
    case 'C':
      return ValueType::kChar;
    case 'F':
      return ValueType::kFloat;
    case 'D':
      return ValueType::kDouble;
    case 'B':
      return ValueType::kByte;
    case 'S':
      return ValueType::kShort;
    case 'I':
      return ValueType::kInt;
    case 'J':
      return ValueType::kLong;
    case 'V':
      return ValueType::kVoid;
    default:
      return ValueType::kReference;
  }
}

// The operand stack holds the small integers as ints.
constexpr ValueType stack_type(ValueType type) {
  return is_primitive(type) && size_of(type) < 4 ? ValueType::kInt : type;
}

}  // namespace bromo
