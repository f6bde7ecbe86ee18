#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

#include "jdk/jni/function_table.h"
#include "loading/library_objects.h"
#include "model/library.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"

namespace bromo::jni {
namespace {

jsize get_length(Thread& /*thread*/, Handle array) { return array_length(*array); }

Result<void> check_length(Thread& thread, jsize length) {
  if (length < 0) return throw_new(thread, kNegativeArraySizeException, "{}", length);
  return {};
}

Result<Handle> new_object_array(Thread& thread, jsize length, Class& component, Handle initial) {
  TRY(check_length(thread, length));
  return new_array_of(thread, component, static_cast<size_t>(length),
                      [&](size_t /*index*/) { return initial; });
}

Result<size_t> checked_index(Thread& thread, Ref array, jsize index) {
  const int32_t length = array_length(array);
  if (index < 0 || index >= length) return throw_index_out_of_bounds(thread, index, length);
  return static_cast<size_t>(index);
}

Result<Ref> get_object_element(Thread& thread, Handle array, jsize index) {
  const size_t at = TRY(checked_index(thread, *array, index));
  return gc::load_element(*array, at);
}

Result<void> set_object_element(Thread& thread, Handle array, jsize index, Handle value) {
  const size_t at = TRY(checked_index(thread, *array, index));
  const Class& component = class_of(*array).component();
  if (value && !is_instance_of(*value, component)) {
    return throw_new(thread, kArrayStoreException, "type mismatch: can not store {} to {}[{}]",
                     class_of(*value).external_name(), component.source_name(), index);
  }
  gc::store_element(*array, at, *value);
  return {};
}

template <ValueType type>
Result<Handle> new_primitive_array(Thread& thread, jsize length) {
  return new_array(thread, library::classes.primitive_array(type), length);
}

std::span<std::byte> array_bytes(Ref array) {
  const unsigned shift = class_of(array).element_shift;
  return {array.address() + array_base_offset(shift), static_cast<size_t>(array_length(array)) << shift};
}

void* copy_elements_out(Thread& /*thread*/, Handle array, jboolean* is_copy) {
  const std::span<std::byte> bytes = array_bytes(*array);
  void* copy = std::malloc(std::max<size_t>(bytes.size(), 1));
  if (copy != nullptr) std::memcpy(copy, bytes.data(), bytes.size());
  report_copy(is_copy, true);
  return copy;
}

void release_elements(Thread& /*thread*/, Handle array, void* copy, jint mode) {
  const std::span<std::byte> bytes = array_bytes(*array);
  if (mode != JNI_ABORT) std::memcpy(bytes.data(), copy, bytes.size());
  if (mode != JNI_COMMIT) std::free(copy);
}

Result<std::span<std::byte>> checked_region(Thread& thread, Ref array, jsize start, jsize count) {
  const int32_t length = array_length(array);
  if (count < 0) return throw_new(thread, kArrayIndexOutOfBoundsException, "Length {} is negative", count);
  if (start < 0 || start > length - count) {
    return throw_new(thread, kArrayIndexOutOfBoundsException,
                     "Array region {}..{} out of bounds for length {}", start, int64_t{start} + count,
                     length);
  }
  const unsigned shift = class_of(array).element_shift;
  return array_bytes(array).subspan(static_cast<size_t>(start) << shift, static_cast<size_t>(count) << shift);
}

Result<void> get_region(Thread& thread, Handle array, jsize start, jsize count, void* buffer) {
  const std::span<std::byte> region = TRY(checked_region(thread, *array, start, count));
  std::copy(region.begin(), region.end(), static_cast<std::byte*>(buffer));
  return {};
}

Result<void> set_region(Thread& thread, Handle array, jsize start, jsize count, const void* buffer) {
  const std::span<std::byte> region = TRY(checked_region(thread, *array, start, count));
  std::copy_n(static_cast<const std::byte*>(buffer), region.size(), region.begin());
  return {};
}

// A thread stays running from its first critical array to its last. Safepoints wait for it, so nothing moves
// and no collector needs pinning. JNI forbids blocking in between.
thread_local unsigned critical_depth = 0;

void* get_critical(JNIEnv* env, jarray array, jboolean* is_copy) {
  if (critical_depth++ == 0) Thread::from_jni_env(env).become_running();
  report_copy(is_copy, false);
  return array_bytes(*to_handle(array)).data();
}

void release_critical(JNIEnv* env, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  if (critical_depth > 0 && --critical_depth == 0) Thread::from_jni_env(env).become_safe();
}

}  // namespace

void add_array_functions(FunctionTable& table) {
  bind<get_length>(table.GetArrayLength);
  bind<new_object_array>(table.NewObjectArray);
  bind<get_object_element>(table.GetObjectArrayElement);
  bind<set_object_element>(table.SetObjectArrayElement);
  table.GetPrimitiveArrayCritical = get_critical;
  table.ReleasePrimitiveArrayCritical = release_critical;
#define BROMO_BIND(Name, Type, type)                                  \
  bind<new_primitive_array<ValueType::type>>(table.New##Name##Array); \
  bind<copy_elements_out>(table.Get##Name##ArrayElements);            \
  bind<release_elements>(table.Release##Name##ArrayElements);         \
  bind<get_region>(table.Get##Name##ArrayRegion);                     \
  bind<set_region>(table.Set##Name##ArrayRegion);
  BROMO_JNI_PRIMITIVES(BROMO_BIND)
#undef BROMO_BIND
}

}  // namespace bromo::jni
