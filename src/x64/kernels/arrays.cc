#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "heap/access.h"
#include "model/object.h"
#include "x64/cpu_features.h"
#include "x64/kernels/kernels.h"
#include "x64/kernels/vectors.h"

namespace bromo::x64::kernels {
namespace {

// Moves between one and two Words' worth of bytes.
template <typename Word>
void copy_ends(const uint8_t* from, uint8_t* to, size_t bytes) {
  const auto head = load<Word>(from);
  const auto tail = load<Word>(from + bytes - sizeof(Word));
  store(to, head);
  store(to + bytes - sizeof(Word), tail);
}

bool is_range_of(Ref array, int32_t index, int32_t count) {
  return (index | count) >= 0 && count <= array_length(array) - index;
}

// Compares the Words at `at`. Returns the index of the first byte that differs, or -1.
template <typename Word>
int64_t mismatch_at(const uint8_t* a, const uint8_t* b, size_t at) {
  const Word difference = load<Word>(a + at) ^ load<Word>(b + at);
  return difference == 0 ? -1 : static_cast<int64_t>(at) + std::countr_zero(difference) / 8;
}

template <>
int64_t mismatch_at<Vector>(const uint8_t* a, const uint8_t* b, size_t at) {
  const auto different =
      static_cast<uint16_t>(~sign_bits(_mm_cmpeq_epi8(load<Vector>(a + at), load<Vector>(b + at))));
  return different == 0 ? -1 : static_cast<int64_t>(at) + std::countr_zero(different);
}

// There is at least one Word. The last overlaps the one before it.
template <typename Word>
int64_t mismatch_by(const uint8_t* a, const uint8_t* b, size_t bytes) {
  const size_t last = bytes - sizeof(Word);
  for (size_t at = 0; at < last; at += sizeof(Word)) {
    if (const int64_t found = mismatch_at<Word>(a, b, at); found >= 0) return found;
  }
  return mismatch_at<Word>(a, b, last);
}

[[gnu::always_inline]] inline int64_t first_difference(const void* first, const void* second, size_t bytes) {
  const auto* a = static_cast<const uint8_t*>(first);
  const auto* b = static_cast<const uint8_t*>(second);
  if (bytes >= sizeof(Vector)) return mismatch_by<Vector>(a, b, bytes);
  if (bytes >= sizeof(uint64_t)) return mismatch_by<uint64_t>(a, b, bytes);
  if (bytes >= sizeof(uint32_t)) return mismatch_by<uint32_t>(a, b, bytes);
  return bytes == 0 ? -1 : mismatch_by<uint8_t>(a, b, bytes);
}

constexpr uint32_t power_of_31(unsigned exponent) {
  return exponent == 0 ? 1 : 31 * power_of_31(exponent - 1);
}

constexpr int32_t kHashBlock = 32;

// Each of 32 lanes hashes every 32nd element; the lanes are then weighed by their place in a block.
template <typename Element>
[[gnu::target("avx2")]] uint32_t hash_blocks(const Element* elements, int32_t count, uint32_t hash) {
  using Lanes = uint32_t __attribute__((vector_size(32)));
  typedef Element Elements __attribute__((vector_size(8 * sizeof(Element))));  // NOLINT(modernize-use-using)
  constexpr uint32_t kStep = power_of_31(kHashBlock);
  constexpr uint32_t kPartStep = power_of_31(8);
  constexpr Lanes kWeights{power_of_31(7), power_of_31(6), power_of_31(5), power_of_31(4),
                           power_of_31(3), power_of_31(2), power_of_31(1), power_of_31(0)};

  std::array<Lanes, kHashBlock / 8> parts{};
  for (const Element* end = elements + count; elements != end; hash *= kStep) {
    for (Lanes& part : parts) {
      Elements next;
      std::memcpy(&next, elements, sizeof next);
      part = part * kStep + __builtin_convertvector(next, Lanes);
      elements += 8;
    }
  }
  Lanes sum{};
  for (const Lanes& part : parts) sum = sum * kPartStep + part;
  sum *= kWeights;
  for (int lane = 0; lane < 8; ++lane) hash += sum[lane];
  return hash;
}

template <typename Element>
int32_t hash_elements(const Element* elements, int32_t count, int32_t initial) {
  const auto at = [&](int32_t index) { return static_cast<uint32_t>(int32_t{elements[index]}); };
  auto hash = static_cast<uint32_t>(initial);
  int32_t i = 0;
  if (count >= kHashBlock && cpu_features().avx2) {
    i = count - count % kHashBlock;
    hash = hash_blocks(elements, i, hash);
  }
  for (; count - i >= 4; i += 4) {
    hash = hash * power_of_31(4) +
           (at(i) * power_of_31(3) + at(i + 1) * power_of_31(2) + at(i + 2) * 31 + at(i + 3));
  }
  for (; i < count; ++i) hash = hash * 31 + at(i);
  return static_cast<int32_t>(hash);
}

}  // namespace

// Past a vector's width, memmove's stores split only at multiples of the element size.
void copy_primitives(const void* from, void* to, size_t bytes) {
  const auto* source = static_cast<const uint8_t*>(from);
  auto* target = static_cast<uint8_t*>(to);
  if (bytes > 2 * sizeof(Vector)) {
    std::memmove(to, from, bytes);
  } else if (bytes >= sizeof(Vector)) {
    copy_ends<Vector>(source, target, bytes);
  } else if (bytes >= sizeof(uint64_t)) {
    copy_ends<uint64_t>(source, target, bytes);
  } else if (bytes >= sizeof(uint32_t)) {
    copy_ends<uint32_t>(source, target, bytes);
  } else if (bytes >= sizeof(uint16_t)) {
    copy_ends<uint16_t>(source, target, bytes);
  } else if (bytes != 0) {
    *target = *source;
  }
}

void copy_references(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  gc::copy_elements(from, from_index, to, to_index, count);
}

// Each element is read once, since another thread may replace it after it has been checked.
int32_t copy_checked_references(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const Class& wanted = class_of(to).component();
  if (class_of(from).component().is_subtype_of(wanted)) {
    copy_references(from, from_index, to, to_index, count);
    return count;
  }
  for (int32_t i = 0; i < count; ++i) {
    const Ref element = gc::load_element(from, from_index + i);
    if (element && !class_of(element).is_subtype_of(wanted)) return i;
    gc::store_element(to, to_index + i, element);
  }
  return count;
}

int32_t try_array_copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  if (!from || !to) return 0;
  const Class& from_type = class_of(from);
  const Class& to_type = class_of(to);
  const bool has_references = from_type.kind == ObjectKind::kReferenceArray;
  if (has_references ? to_type.kind != ObjectKind::kReferenceArray
                     : &from_type != &to_type || !to_type.is_array()) {
    return 0;
  }
  if (!is_range_of(from, from_index, count) || !is_range_of(to, to_index, count)) return 0;
  if (has_references) return copy_checked_references(from, from_index, to, to_index, count) == count ? 1 : 0;

  const unsigned shift = to_type.element_shift;
  const auto element = [shift](Ref array, size_t index) {
    return array.address() + array_base_offset(shift) + (index << shift);
  };
  copy_primitives(element(from, from_index), element(to, to_index), static_cast<size_t>(count) << shift);
  return 1;
}

void fill_8(uint8_t* to, int32_t count, int32_t value) { std::memset(to, value, count); }
void fill_16(uint16_t* to, int32_t count, int32_t value) {
  std::fill_n(to, count, static_cast<uint16_t>(value));
}
void fill_32(uint32_t* to, int32_t count, int32_t value) {
  std::fill_n(to, count, static_cast<uint32_t>(value));
}
void fill_64(uint64_t* to, int32_t count, int64_t value) {
  std::fill_n(to, count, static_cast<uint64_t>(value));
}

int32_t mismatch(const void* a, const void* b, int32_t count, int32_t shift) {
  return static_cast<int32_t>(first_difference(a, b, static_cast<size_t>(count) << shift) >> shift);
}

int32_t equal(const void* a, const void* b, int32_t bytes) {
  return first_difference(a, b, bytes) < 0 ? 1 : 0;
}

int32_t hash_signed_bytes(const int8_t* elements, int32_t count, int32_t hash) {
  return hash_elements(elements, count, hash);
}
int32_t hash_unsigned_bytes(const uint8_t* elements, int32_t count, int32_t hash) {
  return hash_elements(elements, count, hash);
}
int32_t hash_shorts(const int16_t* elements, int32_t count, int32_t hash) {
  return hash_elements(elements, count, hash);
}
int32_t hash_chars(const uint16_t* elements, int32_t count, int32_t hash) {
  return hash_elements(elements, count, hash);
}
int32_t hash_ints(const int32_t* elements, int32_t count, int32_t hash) {
  return hash_elements(elements, count, hash);
}

}  // namespace bromo::x64::kernels
