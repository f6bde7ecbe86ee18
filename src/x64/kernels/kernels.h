#pragma once

// Leaf routines behind the intrinsics. Each is a C function with a row in the entry table, and reaches no
// safepoint. Pointers address array elements. The caller has checked for null and bounds, so no count is
// negative. A result narrower than 64 bits leaves the upper half of rax undefined.

#include <cstddef>
#include <cstdint>

#include "abi/frames.h"
#include "model/ref.h"

namespace bromo::x64::kernels {

// The ranges may overlap. No aligned element, of whatever width, is ever seen half written.
void copy_primitives(const void* from, void* to, size_t bytes);
// With the store barrier.
void copy_references(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
// Stops at the first element that `to` cannot hold. Returns how many it copied.
int32_t copy_checked_references(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
// System.arraycopy(), checks included. Where that throws, this returns 0, and the copy may be run again.
int32_t try_array_copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);

void fill_8(uint8_t* to, int32_t count, int32_t value);
void fill_16(uint16_t* to, int32_t count, int32_t value);
void fill_32(uint32_t* to, int32_t count, int32_t value);
void fill_64(uint64_t* to, int32_t count, int64_t value);

// The index of the first element, of 1 << shift bytes, that differs, or -1:
// ArraysSupport.vectorizedMismatch().
int32_t mismatch(const void* a, const void* b, int32_t count, int32_t shift);
int32_t equal(const void* a, const void* b, int32_t bytes);  // 0 or 1

// hash = 31 * hash + element, for each element: ArraysSupport.vectorizedHashCode().
int32_t hash_signed_bytes(const int8_t* elements, int32_t count, int32_t hash);
int32_t hash_unsigned_bytes(const uint8_t* elements, int32_t count, int32_t hash);
int32_t hash_shorts(const int16_t* elements, int32_t count, int32_t hash);
int32_t hash_chars(const uint16_t* elements, int32_t count, int32_t hash);
int32_t hash_ints(const int32_t* elements, int32_t count, int32_t hash);

// How many leading bytes are ASCII.
int32_t count_positives(const uint8_t* bytes, int32_t count);
void inflate(const uint8_t* from, uint16_t* to, int32_t count);
// Both stop at the first character that does not fit, in Latin-1 or ASCII. They return how many they wrote.
int32_t compress(const uint16_t* from, uint8_t* to, int32_t count);
int32_t compress_ascii(const uint16_t* from, uint8_t* to, int32_t count);

// String.compareTo(). Counts are in characters.
int32_t compare_latin1(const uint8_t* a, int32_t a_count, const uint8_t* b, int32_t b_count);
int32_t compare_utf16(const uint16_t* a, int32_t a_count, const uint16_t* b, int32_t b_count);
int32_t compare_latin1_utf16(const uint8_t* a, int32_t a_count, const uint16_t* b, int32_t b_count);

// The first match that lies within [from, end), as an index into `text`, or -1. `from` may be past `end`.
int32_t index_of_latin1_char(const uint8_t* text, int32_t character, int32_t from, int32_t end);
int32_t index_of_utf16_char(const uint16_t* text, int32_t character, int32_t from, int32_t end);
int32_t index_of_latin1(const uint8_t* text, int32_t end, const uint8_t* word, int32_t word_count,
                        int32_t from);
int32_t index_of_utf16(const uint16_t* text, int32_t end, const uint16_t* word, int32_t word_count,
                       int32_t from);

float float_remainder(float dividend, float divisor);
double double_remainder(double dividend, double divisor);

int32_t identity_hash(Ref object);  // 0 for null.
int64_t nano_time();
int64_t current_time_millis();

// Reference.get() and refersTo0(), with whatever barrier the collector needs.
abi::Slot load_referent(Ref reference);
int32_t refers_to(Ref reference, Ref object);

}  // namespace bromo::x64::kernels
