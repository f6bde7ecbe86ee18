#pragma once

#include <cstdint>
#include <string_view>

#include "model/class.h"

namespace bromo {

namespace classfile {
struct FieldInfo;
}

struct Field {
  Class* holder = nullptr;
  const classfile::FieldInfo* info = nullptr;  // Null for a field that the VM added.
  uint32_t offset = 0;                         // In the instance; for a static field, in the holder's mirror.
  AccessFlags flags;
  ValueType type = ValueType::kInt;
  bool is_stable = false;

  bool is_hidden() const { return info == nullptr; }
  std::string_view name() const;
  std::string_view descriptor() const;

  // Final, and beyond the reach of reflection: static, or of a record or hidden class.
  bool is_trusted_final() const {
    return flags.is_final() && (flags.is_static() || holder->is_record || holder->is_hidden);
  }
};

}  // namespace bromo
