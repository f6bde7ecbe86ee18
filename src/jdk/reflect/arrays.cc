// java.lang.reflect.Array.

#include <optional>
#include <vector>

#include "classfile/names.h"
#include "heap/access.h"
#include "jdk/entry.h"
#include "loading/loader.h"
#include "runtime/allocation.h"
#include "runtime/boxes.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

// libjava names a primitive type as newarray does.
ValueType type_of_code(int code) { return static_cast<ValueType>(code - 4); }

Result<Class*> component_of(Thread& thread, Ref array) {
  if (!array) return throw_new(thread, kNullPointerException);
  if (!class_of(array).is_array())
    return throw_new(thread, kIllegalArgumentException, "Argument is not an array");
  return &class_of(array).component();
}

Result<void> check_index(Thread& thread, Ref array, int32_t index) {
  if (index < 0 || index >= array_length(array)) return throw_new(thread, kArrayIndexOutOfBoundsException);
  return {};
}

struct PrimitiveElement {
  ValueType type;
  std::byte* address;
};

Result<PrimitiveElement> primitive_element(Thread& thread, Ref array, int32_t index) {
  const Class* component = TRY(component_of(thread, array));
  if (!component->is_primitive()) {
    return throw_new(thread, kIllegalArgumentException, "Argument is not an array of primitive type");
  }
  TRY(check_index(thread, array, index));
  const unsigned shift = class_of(array).element_shift;
  return PrimitiveElement{component->value_type,
                          array.address() + array_base_offset(shift) + (static_cast<size_t>(index) << shift)};
}

Result<Primitive> widen(Thread& thread, std::optional<Primitive> value, ValueType target) {
  if (value) value = value->widened_to(target);
  if (!value) return throw_new(thread, kIllegalArgumentException, "argument type mismatch");
  return *value;
}

Result<void> store_primitive(Thread& thread, Ref array, int32_t index, std::optional<Primitive> value) {
  const PrimitiveElement element = TRY(primitive_element(thread, array, index));
  const Primitive widened = TRY(widen(thread, value, element.type));
  widened.store(element.address);
  return {};
}

Result<Class*> array_type(Thread& thread, Class& element, size_t dimensions) {
  if (element.value_type == ValueType::kVoid ||
      element.dimensions + dimensions > classfile::kMaxArrayDimensions) {
    return throw_new(thread, kIllegalArgumentException);
  }
  Class* type = &element;
  for (size_t i = 0; i < dimensions; ++i) type = TRY(array_class_of(thread, *type));
  return type;
}

Thrown throw_negative_length(Thread& thread, int32_t length) {
  return throw_new(thread, kNegativeArraySizeException, "{}", length);
}

}  // namespace

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv* env, Handle array) {
  return enter(env, [&](Thread& thread) -> Result<jint> {
    TRY(component_of(thread, *array));
    return array_length(*array);
  });
}

JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, Handle array, jint index) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    const Class* component = TRY(component_of(thread, *array));
    if (component->is_primitive()) {
      const PrimitiveElement element = TRY(primitive_element(thread, *array, index));
      return box(thread, Primitive::load(element.type, element.address));
    }
    TRY(check_index(thread, *array, index));
    return Handle(thread, gc::load_element(*array, index));
  });
}

JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, Handle array, jint index, jint type_code) {
  jvalue result{};
  enter(env, [&](Thread& thread) -> Result<void> {
    const PrimitiveElement element = TRY(primitive_element(thread, *array, index));
    const Primitive value =
        TRY(widen(thread, Primitive::load(element.type, element.address), type_of_code(type_code)));
    value.store(&result);
    return {};
  });
  return result;
}

JVM_EXPORT void JVM_SetArrayElement(JNIEnv* env, Handle array, jint index, Handle value) {
  enter(env, [&](Thread& thread) -> Result<void> {
    const Class* component = TRY(component_of(thread, *array));
    if (component->is_primitive()) {
      if (!value) return throw_new(thread, kIllegalArgumentException);
      return store_primitive(thread, *array, index, unbox(*value));
    }
    TRY(check_index(thread, *array, index));
    if (value && !is_instance_of(*value, *component)) {
      return throw_new(thread, kIllegalArgumentException, "array element type mismatch");
    }
    gc::store_element(*array, index, *value);
    return {};
  });
}

JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, Handle array, jint index, jvalue value,
                                             unsigned char type_code) {
  enter(env, [&](Thread& thread) {
    return store_primitive(thread, *array, index, Primitive::load(type_of_code(type_code), &value));
  });
}

JVM_EXPORT jobject JVM_NewArray(JNIEnv* env, Handle element, jint length) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    if (!element) return throw_new(thread, kNullPointerException);
    if (length < 0) return throw_negative_length(thread, length);
    Class* type = TRY(array_type(thread, mirrored_class(*element), 1));
    return new_array(thread, *type, length);
  });
}

JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, Handle element, Handle dimensions) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    if (!element || !dimensions) return throw_new(thread, kNullPointerException);
    const std::span<const int32_t> given = array_elements<int32_t>(*dimensions);
    if (given.empty() || given.size() > classfile::kMaxArrayDimensions) {
      return throw_new(thread, kIllegalArgumentException);
    }
    const std::vector<int32_t> lengths(given.begin(), given.end());
    for (const int32_t length : lengths) {
      if (length < 0) return throw_negative_length(thread, length);
    }
    Class* type = TRY(array_type(thread, mirrored_class(*element), lengths.size()));
    return new_multi_array(thread, *type, lengths);
  });
}

}  // namespace bromo
