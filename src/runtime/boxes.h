#pragma once

// Primitive values whose type is known only at run time, and their wrapper objects.

#include <optional>

#include "classfile/value_type.h"
#include "runtime/java_calls.h"

namespace bromo {

struct Primitive {
  ValueType type;
  JavaValue value;

  static Primitive load(ValueType type, const void* address);
  void store(void* address) const;

  // Nothing, unless `target` is its own type or a wider one (JLS 5.1.2).
  std::optional<Primitive> widened_to(ValueType target) const;
};

// Always a new object.
Result<Handle> box(Thread& thread, Primitive primitive);
// Nothing, unless `object` is a wrapper.
std::optional<Primitive> unbox(Ref object);

}  // namespace bromo
