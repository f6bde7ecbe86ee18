#pragma once

// The table through which generated code reaches everything outside itself: `call [r12 + displacement]`.

#include <cstdint>

#include "model/address_space.h"

// A runtime call behaves like a call to Java: it is a safepoint, the result comes back in rax, and an
// exception goes to whatever handles its return address. It takes its arguments in rsi, rdx, rcx, r8 and r9.
// A class is passed as its id. Jumping to one with the frame popped makes the caller the one that throws.
// clang-format off
#define BROMO_RUNTIME_ENTRIES(X)                                                                        \
  X(Poll, poll)                                                                                         \
  X(NewInstance, new_instance)                      /* class, initialised. Registers a finaliser too */ \
  X(NewArray, new_array)                            /* array class, length, which may be negative */    \
  X(NewMultiArray, new_multi_array)                 /* array class, int[] of lengths */                 \
  X(Clone, clone)                                   /* object: all of Object.clone() */                 \
  X(ArrayCopy, array_copy)                          /* as System.arraycopy(), with all its checks */    \
  X(InitializeClass, initialize_class)              /* class */                                         \
  X(MonitorEnter, monitor_enter)                    /* object */                                        \
  X(Throw, throw_exception)                         /* exception, not null */                           \
  X(ThrowNullPointer, throw_null_pointer)                                                               \
  X(ThrowDivisionByZero, throw_division_by_zero)                                                        \
  X(ThrowIndexOutOfBounds, throw_index)             /* index, length */                                 \
  X(ThrowNegativeArraySize, throw_negative_size)    /* length */                                        \
  X(ThrowClassCast, throw_cast)                     /* object, class */                                 \
  X(ThrowArrayStore, throw_store)                   /* the value */                                     \
  X(ThrowMissingInterface, throw_not_implemented)   /* receiver, interface */                           \
  X(ThrowAbstractMethod, throw_abstract)            /* receiver, Method* */                             \
  X(ThrowStackOverflow, throw_overflow)

// Leaves with the C calling convention; see x64/kernels/kernels.h. They neither collect nor throw, and keep
// rbx, rbp and r12 to r15.
#define BROMO_KERNEL_ENTRIES(X)                                                                         \
  X(CopyPrimitives, copy_primitives) X(CopyReferences, copy_references)                                 \
  X(CopyCheckedReferences, copy_checked_references) X(TryArrayCopy, try_array_copy)                     \
  X(Fill8, fill_8) X(Fill16, fill_16) X(Fill32, fill_32) X(Fill64, fill_64)                             \
  X(Mismatch, mismatch) X(Equal, equal)                                                                 \
  X(HashSignedBytes, hash_signed_bytes) X(HashUnsignedBytes, hash_unsigned_bytes)                       \
  X(HashShorts, hash_shorts) X(HashChars, hash_chars) X(HashInts, hash_ints)                            \
  X(CountPositives, count_positives) X(Inflate, inflate) X(Compress, compress)                          \
  X(CompressAscii, compress_ascii)                                                                      \
  X(CompareLatin1, compare_latin1) X(CompareUtf16, compare_utf16)                                       \
  X(CompareLatin1Utf16, compare_latin1_utf16)                                                           \
  X(IndexOfLatin1Char, index_of_latin1_char) X(IndexOfUtf16Char, index_of_utf16_char)                   \
  X(IndexOfLatin1, index_of_latin1) X(IndexOfUtf16, index_of_utf16)                                     \
  X(FloatRemainder, float_remainder) X(DoubleRemainder, double_remainder)                               \
  X(IdentityHash, identity_hash) X(NanoTime, nano_time) X(CurrentTimeMillis, current_time_millis)       \
  X(LoadReferent, load_referent) X(RefersTo, refers_to)
// clang-format on

namespace bromo::x64 {

enum class Entry : uint16_t {
#define BROMO_ENTRY(name, function) k##name,
  BROMO_RUNTIME_ENTRIES(BROMO_ENTRY) BROMO_KERNEL_ENTRIES(BROMO_ENTRY)
#undef BROMO_ENTRY

  // A runtime call of the C++ function in rax, which gets the Thread& as its first argument.
  kCallRuntime,
  // Jumped to with an exception pending and the frame popped, so that rsp points at the return address.
  kUnwind,
  // The same, with the exception in eax instead.
  kUnwindException,
  // Wakes a thread parked on the object that was pushed, and pops it. Keeps all general and xmm registers.
  kWakeContender,

  // The compiler fills and names these itself.
  kFirstCompilerEntry,

  // The slow paths of the logging barrier. They keep all registers but rax.
  kLogReference = kFirstCompilerEntry + 30,  // The one in eax.
  kLogIfReferent,  // What the slot at rax holds, if that is the referent of the object pushed, which it pops.

  kCount,
};

constexpr Entry compiler_entry(unsigned index) {
  return static_cast<Entry>(static_cast<unsigned>(Entry::kFirstCompilerEntry) + index);
}

constexpr Displacement displacement_of(Entry entry) {
  return kEntryTableRegion.start + static_cast<Displacement>(static_cast<size_t>(entry) * sizeof(void*));
}

// The rest of the region is the interpreter's.
inline constexpr Displacement kEntryTableEnd = displacement_of(Entry::kCount);

inline const void* entry_address(Entry entry) {
  return *at_displacement<const void*>(displacement_of(entry));
}
inline void set_entry(Entry entry, const void* code) {
  *at_displacement<const void*>(displacement_of(entry)) = code;
}

// Makes `entry` a runtime call of `function`, whose first parameter is a Thread& and which leaves any
// exception pending. A reference result must be zero-extended, so return it as an abi::Slot.
void set_runtime_entry(Entry entry, const void* function);

// Fills the table, but for the compiler's rows, and the parts of generated_code that call Java from C++.
void generate_stubs();

}  // namespace bromo::x64
