#include <algorithm>
#include <cstring>

#include "heap/access.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

std::string array_kind(const Class& type) {
  return type.kind == ObjectKind::kReferenceArray ? "object array" : type.component().external_name();
}

Result<void> check_types(Thread& thread, const Class& from, const Class& to) {
  if (!from.is_array()) {
    return throw_new(thread, kArrayStoreException, "arraycopy: source type {} is not an array",
                     from.external_name());
  }
  if (!to.is_array()) {
    return throw_new(thread, kArrayStoreException, "arraycopy: destination type {} is not an array",
                     to.external_name());
  }
  if (from.component().value_type != to.component().value_type) {
    return throw_new(thread, kArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                     array_kind(from), array_kind(to));
  }
  return {};
}

Result<void> check_bounds(Thread& thread, Ref from, int32_t from_index, Ref to, int32_t to_index,
                          int32_t count) {
  const auto out_of_bounds = [&](std::string_view which, int64_t index, Ref array) {
    return throw_new(thread, kArrayIndexOutOfBoundsException,
                     "arraycopy: {} index {} out of bounds for {}[{}]", which, index,
                     array_kind(class_of(array)), array_length(array));
  };
  if (from_index < 0) return out_of_bounds("source", from_index, from);
  if (to_index < 0) return out_of_bounds("destination", to_index, to);
  if (count < 0)
    return throw_new(thread, kArrayIndexOutOfBoundsException, "arraycopy: length {} is negative", count);
  const int64_t length = count;
  if (from_index + length > array_length(from))
    return out_of_bounds("last source", from_index + length, from);
  if (to_index + length > array_length(to)) return out_of_bounds("last destination", to_index + length, to);
  return {};
}

Thrown throw_element_mismatch(Thread& thread, const Class& from, const Class& to) {
  if (to.is_subtype_of(from)) {
    return throw_new(
        thread, kArrayStoreException,
        "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
        "destination array, {}",
        from.external_name(), to.external_name());
  }
  return throw_new(thread, kArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                   from.external_name(), to.external_name());
}

}  // namespace

Result<void> copy_array(Thread& thread, Handle from, int32_t from_index, Handle to, int32_t to_index,
                        int32_t count) {
  if (!from || !to) return throw_new(thread, kNullPointerException);
  const Class& from_type = class_of(*from);
  const Class& to_type = class_of(*to);
  TRY(check_types(thread, from_type, to_type));
  TRY(check_bounds(thread, *from, from_index, *to, to_index, count));

  if (from_type.kind == ObjectKind::kPrimitiveArray) {
    const unsigned shift = from_type.element_shift;
    const auto element = [&](Ref array, size_t index) {
      return array.address() + array_base_offset(shift) + (index << shift);
    };
    std::memmove(element(*to, to_index), element(*from, from_index), static_cast<size_t>(count) << shift);
  } else if (from_type.is_subtype_of(to_type)) {
    gc::copy_elements(*from, from_index, *to, to_index, count);
  } else {
    for (int32_t i = 0; i < count; ++i) {
      const Ref value = gc::load_element(*from, from_index + i);
      if (value && !is_instance_of(value, to_type.component())) {
        return throw_element_mismatch(thread, from_type.component(), to_type.component());
      }
      gc::store_element(*to, to_index + i, value);
    }
  }
  return {};
}

}  // namespace bromo
