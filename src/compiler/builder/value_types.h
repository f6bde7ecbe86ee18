#pragma once

#include "classfile/value_type.h"
#include "compiler/ir/graph.h"
#include "model/object.h"

// How the IR holds the JVM's types.
namespace bromo::compiler {

constexpr Width width_of(ValueType type) {
  constexpr Width kWidths[] = {Width::kUint8, Width::kUint16, Width::kFloat, Width::kDouble, Width::kInt8,
                               Width::kInt16, Width::kInt32,  Width::kInt64, Width::kRef};
  return kWidths[static_cast<int>(type)];
}

constexpr Type type_of(ValueType type) {
  return type == ValueType::kVoid ? Type::kVoid : type_of(width_of(type));
}

// Booleans count as bytes, since the bytecodes do not tell those arrays apart.
constexpr MemoryAccess element_access(ValueType type) {
  Width width = type == ValueType::kBoolean ? Width::kInt8 : width_of(type);
  return {static_cast<int32_t>(array_base_offset(log2_size_of(type))),
          static_cast<Alias>(static_cast<int>(Alias::kFirstArray) + static_cast<int>(width)), width,
          static_cast<uint8_t>(log2_size_of(type))};
}

}  // namespace bromo::compiler
