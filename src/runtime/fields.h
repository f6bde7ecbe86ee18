#pragma once

// Typed access to the library's fields: get(object, library::fields.string_value).

#include <type_traits>

#include "heap/access.h"
#include "model/library.h"
#include "runtime/handle.h"

namespace bromo {

template <typename T>
T get(Ref object, LibraryField<T> field) {
  if constexpr (std::is_same_v<T, Ref>) {
    return gc::load_ref(object, field.offset);
  } else {
    return raw_field<std::atomic<T>>(object, field.offset).load(std::memory_order_acquire);
  }
}

// Make `value` first, in a statement of its own, if making it may reach a safepoint.
template <typename T>
void set(Ref object, LibraryField<T> field, std::type_identity_t<T> value) {
  if constexpr (std::is_same_v<T, Ref>) {
    gc::store_ref(object, field.offset, value);
  } else {
    raw_field<std::atomic<T>>(object, field.offset).store(value, std::memory_order_release);
  }
}

}  // namespace bromo
