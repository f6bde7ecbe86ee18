#include "runtime/allocation.h"

#include <algorithm>

#include "heap/heap.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"

namespace bromo {
namespace {

Result<Handle> register_if_finalizable(Thread& thread, Handle object) {
  if (class_of(*object).has_finalizer) {
    TRY(call_static(thread, *library::classes.finalizer, "register", "(Ljava/lang/Object;)V", {object}));
  }
  return object;
}

Result<Handle> new_checked_multi_array(Thread& thread, Class& type, std::span<const int32_t> lengths) {
  const Handle array = TRY(new_array(thread, type, lengths.front()));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths.front(); ++i) {
    const HandleScope scope(thread);
    const Handle row = TRY(new_checked_multi_array(thread, type.component(), lengths.subspan(1)));
    gc::store_element(*array, i, *row);
    thread.poll();
  }
  return array;
}

}  // namespace

Handle mirror_of(Thread& thread, const Class& type) {
  return {thread, type.unloadable ? gc::load_root(type.mirror) : *type.mirror};
}

Result<Handle> new_object(Thread& thread, Class& type, size_t bytes) {
  // Until the header is written, nothing else may hold the class.
  HandleScope scope(thread);
  if (type.unloadable) mirror_of(thread, type);
  const Ref object = gc::allocate(thread.mutator, bytes);
  if (!object) return throw_out_of_memory(thread, Shortage::kHeap);
  lock_word(object).store(static_cast<uint32_t>(type.id()), std::memory_order_relaxed);
  return scope.escape(object);
}

Result<Handle> new_instance(Thread& thread, Class& type) {
  const Handle object = TRY(new_object(thread, type, type.instance_size));
  return register_if_finalizable(thread, object);
}

Result<Handle> new_array(Thread& thread, Class& type, int32_t length) {
  if (length < 0) return throw_new(thread, kNegativeArraySizeException, "{}", length);
  if (length > kMaxArrayLength) return throw_out_of_memory(thread, Shortage::kArraySize);
  const Handle array = TRY(new_object(thread, type, array_size(type.element_shift, length)));
  raw_field<int32_t>(*array, kArrayLengthOffset) = length;
  return array;
}

Result<Handle> new_multi_array(Thread& thread, Class& type, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) return throw_new(thread, kNegativeArraySizeException, "{}", length);
  }
  return new_checked_multi_array(thread, type, lengths);
}

Result<Handle> new_byte_array(Thread& thread, std::span<const uint8_t> bytes) {
  const auto length = static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX));
  const Handle array = TRY(new_array(thread, library::classes.primitive_array(ValueType::kByte), length));
  std::copy(bytes.begin(), bytes.end(), array_elements<uint8_t>(*array).begin());
  return array;
}

Result<Handle> clone_object(Thread& thread, Handle object) {
  Class& type = class_of(*object);
  if (!type.is_cloneable) return throw_message(thread, kCloneNotSupportedException, type.external_name());
  const Handle copy = type.is_array() ? TRY(new_array(thread, type, array_length(*object)))
                                      : TRY(new_object(thread, type, type.instance_size));
  gc::copy_object(*object, *copy);
  return register_if_finalizable(thread, copy);
}

int32_t identity_hash(Thread& thread, Ref object) {
  uint32_t word = hash_word(object).load(std::memory_order_relaxed);
  while ((word & header::kHashMask) == 0) {
    // Marsaglia's xorshift.
    uint32_t& state = thread.hash_state;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    const uint32_t hashed = word | (state & header::kHashMask);
    if (hash_word(object).compare_exchange_strong(word, hashed)) word = hashed;
  }
  return static_cast<int32_t>(word & header::kHashMask);
}

}  // namespace bromo
