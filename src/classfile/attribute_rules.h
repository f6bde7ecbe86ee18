#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/class_file.h"

namespace bromo::classfile {

// What can carry attributes.
enum AttributeOwner : uint8_t { kOnClass = 1, kOnField = 2, kOnMethod = 4, kOnCode = 8, kOnComponent = 16 };

// Elsewhere, or in an older file, an attribute of this name means nothing and is skipped.
struct AttributeRules {
  static constexpr int8_t kAnyLength = -1;

  std::string_view name;
  uint8_t since_version;
  uint8_t owners;
  bool may_repeat = false;
  int8_t length = kAnyLength;
};

const AttributeRules& rules_for(Attribute attribute);
Attribute attribute_named(std::string_view name, uint16_t major_version);

}  // namespace bromo::classfile
