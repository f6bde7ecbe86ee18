#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/value_type.h"

// The syntax of text, names and descriptors (JVMS 4.2, 4.3, 4.4.7).
namespace bromo::classfile {

inline constexpr unsigned kMaxArrayDimensions = 255;
inline constexpr unsigned kMaxArgumentSlots = 255;

// Files before version 48 may spend more bytes on a character than it needs.
bool is_modified_utf8(std::string_view text, bool allow_long_forms = false);

// Before version 49 a name is made of Java identifiers. In a trusted file it may be anything.
enum class NameRules : uint8_t { kModern, kIdentifiers, kAnything };

bool is_class_name(std::string_view text, NameRules rules = NameRules::kModern);  // Not an array's.
bool is_field_name(std::string_view text, NameRules rules = NameRules::kModern);
bool is_method_name(std::string_view text, NameRules rules = NameRules::kModern);
bool is_field_descriptor(std::string_view text, NameRules rules = NameRules::kModern);

struct MethodShape {
  unsigned parameter_slots;
  ValueType return_type;
};

// Nothing, unless `text` is a method descriptor.
std::optional<MethodShape> method_shape(std::string_view text, NameRules rules = NameRules::kModern);

}  // namespace bromo::classfile
