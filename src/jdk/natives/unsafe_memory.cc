// Unsafe's accesses. A place is an offset in an object or, with a null base, an address.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "heap/access.h"
#include "jdk/natives/tables.h"
#include "model/library.h"
#include "runtime/exceptions.h"
#include "runtime/faults.h"

namespace bromo {
namespace {

template <typename T = std::byte>
T* address_of(Handle base, jlong offset) {
  return reinterpret_cast<T*>(base ? reinterpret_cast<jlong>((*base).address()) + offset : offset);
}

// Memory outside the heap may be mapped from a file that has since shrunk.
Result<void> guarded(Thread& thread, bool on_heap, FunctionRef<void()> access) {
  if (on_heap) {
    access();
  } else if (!guard_mapped_access(access)) {
    return throw_message(thread, kInternalError, "a fault occurred in an unsafe memory access operation");
  }
  return {};
}

// x86 loads acquire and its stores release, aligned or not, so only volatile stores need more.
template <typename T>
Result<T> load(Thread& thread, Handle /*unsafe*/, Handle base, jlong offset) {
  T value{};
  TRY(guarded(thread, static_cast<bool>(base), [&] { value = *address_of<volatile T>(base, offset); }));
  return value;
}

Result<bool> load_boolean(Thread& thread, Handle unsafe, Handle base, jlong offset) {
  const jboolean value = TRY(load<jboolean>(thread, unsafe, base, offset));
  return value != 0;
}

void full_fence(Thread& /*thread*/) { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <typename T, bool is_volatile>
Result<void> store(Thread& thread, Handle /*unsafe*/, Handle base, jlong offset, T value) {
  TRY(guarded(thread, static_cast<bool>(base), [&] { *address_of<volatile T>(base, offset) = value; }));
  if (is_volatile) full_fence(thread);
  return {};
}

template <typename T>
Result<T> compare_and_exchange(Thread& thread, Handle /*unsafe*/, Handle base, jlong offset, T expected,
                               T value) {
  TRY(guarded(thread, static_cast<bool>(base),
              [&] { address_of<std::atomic<T>>(base, offset)->compare_exchange_strong(expected, value); }));
  return expected;
}

template <typename T>
Result<bool> compare_and_set(Thread& thread, Handle unsafe, Handle base, jlong offset, T expected, T value) {
  const T found = TRY(compare_and_exchange(thread, unsafe, base, offset, expected, value));
  return found == expected;
}

Ref load_reference(Thread& /*thread*/, Handle /*unsafe*/, Handle base, jlong offset) {
  if (offset == library::fields.reference_referent.offset && class_of(*base).kind == ObjectKind::kReference) {
    return gc::load_referent(*base);
  }
  return gc::load_ref(*base, static_cast<size_t>(offset));
}

template <bool is_volatile>
void store_reference(Thread& thread, Handle /*unsafe*/, Handle base, jlong offset, Handle value) {
  gc::store_ref(*base, static_cast<size_t>(offset), *value);
  if (is_volatile) full_fence(thread);
}

Ref exchange_reference(Thread& /*thread*/, Handle /*unsafe*/, Handle base, jlong offset, Handle expected,
                       Handle value) {
  return gc::compare_and_exchange_ref(*base, static_cast<size_t>(offset), *expected, *value);
}

bool set_reference(Thread& thread, Handle unsafe, Handle base, jlong offset, Handle expected, Handle value) {
  return exchange_reference(thread, unsafe, base, offset, expected, value) == *expected;
}

void* allocate(Thread& /*thread*/, Handle /*unsafe*/, size_t bytes) { return std::malloc(bytes); }
void* reallocate(Thread& /*thread*/, Handle /*unsafe*/, void* block, size_t bytes) {
  return std::realloc(block, bytes);
}
void release(Thread& /*thread*/, Handle /*unsafe*/, void* block) { std::free(block); }

Result<void> fill(Thread& thread, Handle /*unsafe*/, Handle base, jlong offset, size_t bytes, jbyte value) {
  return guarded(thread, static_cast<bool>(base),
                 [&] { std::memset(address_of(base, offset), value, bytes); });
}

Result<void> copy(Thread& thread, Handle /*unsafe*/, Handle from, jlong from_offset, Handle to,
                  jlong to_offset, size_t bytes) {
  return guarded(thread, from && to,
                 [&] { std::memmove(address_of(to, to_offset), address_of(from, from_offset), bytes); });
}

template <size_t element_size>
void reverse_elements(std::byte* elements, size_t bytes) {
  for (size_t i = 0; i < bytes; i += element_size) std::reverse(elements + i, elements + i + element_size);
}

Result<void> copy_swapped(Thread& thread, Handle unsafe, Handle from, jlong from_offset, Handle to,
                          jlong to_offset, size_t bytes, size_t element_size) {
  TRY(copy(thread, unsafe, from, from_offset, to, to_offset, bytes));
  const auto reverse = element_size == 2   ? reverse_elements<2>
                       : element_size == 4 ? reverse_elements<4>
                                           : reverse_elements<8>;
  return guarded(thread, static_cast<bool>(to), [&] { reverse(address_of(to, to_offset), bytes); });
}

// The library is told that cache lines cannot be flushed, and nothing outside the heap holds an address in
// it.
Result<void> write_back(Thread& thread) { return throw_unsupported(thread, "Unsafe.writebackMemory"); }
Result<Ref> uncompressed_object(Thread& thread) {
  return throw_unsupported(thread, "Unsafe.getUncompressedObject");
}

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

#define BROMO_ACCESSES(Name, Type, loader)                                               \
  native<loader>(kUnsafe, "get" #Name), native<loader>(kUnsafe, "get" #Name "Volatile"), \
      native<store<Type, false>>(kUnsafe, "put" #Name),                                  \
      native<store<Type, true>>(kUnsafe, "put" #Name "Volatile")

constexpr VmNative kNatives[] = {
    BROMO_ACCESSES(Boolean, bool, load_boolean),
    BROMO_ACCESSES(Byte, jbyte, load<jbyte>),
    BROMO_ACCESSES(Char, jchar, load<jchar>),
    BROMO_ACCESSES(Short, jshort, load<jshort>),
    BROMO_ACCESSES(Int, jint, load<jint>),
    BROMO_ACCESSES(Long, jlong, load<jlong>),
    BROMO_ACCESSES(Float, jfloat, load<jfloat>),
    BROMO_ACCESSES(Double, jdouble, load<jdouble>),
    native<load_reference>(kUnsafe, "getReference"),
    native<load_reference>(kUnsafe, "getReferenceVolatile"),
    native<store_reference<false>>(kUnsafe, "putReference"),
    native<store_reference<true>>(kUnsafe, "putReferenceVolatile"),
    native<compare_and_set<jint>>(kUnsafe, "compareAndSetInt"),
    native<compare_and_set<jlong>>(kUnsafe, "compareAndSetLong"),
    native<set_reference>(kUnsafe, "compareAndSetReference"),
    native<compare_and_exchange<jint>>(kUnsafe, "compareAndExchangeInt"),
    native<compare_and_exchange<jlong>>(kUnsafe, "compareAndExchangeLong"),
    native<exchange_reference>(kUnsafe, "compareAndExchangeReference"),
    native<full_fence>(kUnsafe, "fullFence"),
    native<allocate>(kUnsafe, "allocateMemory0"),
    native<reallocate>(kUnsafe, "reallocateMemory0"),
    native<release>(kUnsafe, "freeMemory0"),
    native<fill>(kUnsafe, "setMemory0"),
    native<copy>(kUnsafe, "copyMemory0"),
    native<copy_swapped>(kUnsafe, "copySwapMemory0"),
    native<write_back>(kUnsafe, "writeback0"),
    native<write_back>(kUnsafe, "writebackPreSync0"),
    native<write_back>(kUnsafe, "writebackPostSync0"),
    native<uncompressed_object>(kUnsafe, "getUncompressedObject"),
};

#undef BROMO_ACCESSES

}  // namespace

std::span<const VmNative> unsafe_memory_natives() { return kNatives; }

}  // namespace bromo
