#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "x64/kernels/kernels.h"
#include "x64/kernels/vectors.h"

namespace bromo::x64::kernels {
namespace {

template <typename Char>
constexpr int32_t kLanes = sizeof(Vector) / sizeof(Char);

// For each character at `text` that is `wanted`, the bit of its first byte.
uint32_t matches(const uint8_t* text, uint8_t wanted) {
  return sign_bits(_mm_cmpeq_epi8(load<Vector>(text), _mm_set1_epi8(static_cast<char>(wanted))));
}
uint32_t matches(const uint16_t* text, uint16_t wanted) {
  return sign_bits(_mm_cmpeq_epi16(load<Vector>(text), _mm_set1_epi16(static_cast<int16_t>(wanted)))) &
         0x5555;
}

Vector widen_eight(const uint8_t* bytes) {
  return _mm_unpacklo_epi8(_mm_cvtsi64_si128(load<int64_t>(bytes)), _mm_setzero_si128());
}

// `kMost` is all ones.
template <uint16_t kMost>
int32_t narrow(const uint16_t* from, uint8_t* to, int32_t count) {
  const Vector too_high = _mm_set1_epi16(static_cast<int16_t>(~kMost));
  int32_t i = 0;
  for (; count - i >= kLanes<uint16_t>; i += kLanes<uint16_t>) {
    const auto chars = load<Vector>(from + i);
    if (sign_bits(_mm_cmpeq_epi16(_mm_and_si128(chars, too_high), _mm_setzero_si128())) != 0xffff) break;
    store(to + i, _mm_cvtsi128_si64(_mm_packus_epi16(chars, chars)));
  }
  for (; i < count; ++i) {
    const uint16_t character = from[i];
    if (character > kMost) break;
    to[i] = static_cast<uint8_t>(character);
  }
  return i;
}

template <typename Char>
int32_t compare(const Char* a, int32_t a_count, const Char* b, int32_t b_count) {
  const int32_t at = mismatch(a, b, std::min(a_count, b_count), std::countr_zero(sizeof(Char)));
  return at < 0 ? a_count - b_count : a[at] - b[at];
}

template <typename Char>
int32_t index_of_char(const Char* text, Char wanted, int32_t from, int32_t end) {
  int32_t i = from;
  for (; end - i >= kLanes<Char>; i += kLanes<Char>) {
    const uint32_t found = matches(text + i, wanted);
    if (found != 0) return i + std::countr_zero(found) / static_cast<int32_t>(sizeof(Char));
  }
  for (; i < end; ++i) {
    if (text[i] == wanted) return i;
  }
  return -1;
}

// Compares the whole word only where its first and last characters both match.
template <typename Char>
int32_t index_of(const Char* text, int32_t end, const Char* word, int32_t word_count, int32_t from) {
  if (word_count > end - from) return -1;
  if (word_count == 0) return from;
  const int32_t last = word_count - 1;
  const int32_t starts_end = end - last;
  const auto is_at = [&](int32_t i) {
    return mismatch(text + i, word, word_count, std::countr_zero(sizeof(Char))) < 0;
  };

  int32_t i = from;
  for (; starts_end - i >= kLanes<Char>; i += kLanes<Char>) {
    uint32_t candidates = matches(text + i, word[0]) & matches(text + i + last, word[last]);
    for (; candidates != 0; candidates &= candidates - 1) {
      const int32_t start = i + std::countr_zero(candidates) / static_cast<int32_t>(sizeof(Char));
      if (is_at(start)) return start;
    }
  }
  for (; i < starts_end; ++i) {
    if (text[i] == word[0] && is_at(i)) return i;
  }
  return -1;
}

}  // namespace

int32_t count_positives(const uint8_t* bytes, int32_t count) {
  int32_t i = 0;
  for (; count - i >= kLanes<uint8_t>; i += kLanes<uint8_t>) {
    const uint32_t negatives = sign_bits(load<Vector>(bytes + i));
    if (negatives != 0) return i + std::countr_zero(negatives);
  }
  if (count - i >= 8 && (load<uint64_t>(bytes + i) & 0x8080808080808080) == 0) i += 8;
  while (i < count && bytes[i] < 0x80) ++i;
  return i;
}

void inflate(const uint8_t* from, uint16_t* to, int32_t count) {
  int32_t i = 0;
  for (; count - i >= kLanes<uint16_t>; i += kLanes<uint16_t>) store(to + i, widen_eight(from + i));
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; ++i) to[i] = from[i];
}

int32_t compress(const uint16_t* from, uint8_t* to, int32_t count) { return narrow<0xff>(from, to, count); }
int32_t compress_ascii(const uint16_t* from, uint8_t* to, int32_t count) {
  return narrow<0x7f>(from, to, count);
}

int32_t compare_latin1(const uint8_t* a, int32_t a_count, const uint8_t* b, int32_t b_count) {
  return compare(a, a_count, b, b_count);
}

int32_t compare_utf16(const uint16_t* a, int32_t a_count, const uint16_t* b, int32_t b_count) {
  return compare(a, a_count, b, b_count);
}

int32_t compare_latin1_utf16(const uint8_t* a, int32_t a_count, const uint16_t* b, int32_t b_count) {
  const int32_t count = std::min(a_count, b_count);
  int32_t i = 0;
  while (count - i >= kLanes<uint16_t> &&
         sign_bits(_mm_cmpeq_epi16(widen_eight(a + i), load<Vector>(b + i))) == 0xffff) {
    i += kLanes<uint16_t>;
  }
  for (; i < count; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return a_count - b_count;
}

int32_t index_of_latin1_char(const uint8_t* text, int32_t character, int32_t from, int32_t end) {
  constexpr int32_t kWorthWiderVectors = 128;
  if (end - from < kWorthWiderVectors) return index_of_char(text, static_cast<uint8_t>(character), from, end);
  const auto* found = static_cast<const uint8_t*>(std::memchr(text + from, character, end - from));
  return found == nullptr ? -1 : static_cast<int32_t>(found - text);
}

int32_t index_of_utf16_char(const uint16_t* text, int32_t character, int32_t from, int32_t end) {
  const auto unit = static_cast<uint16_t>(character);
  return unit == character ? index_of_char(text, unit, from, end) : -1;
}

int32_t index_of_latin1(const uint8_t* text, int32_t end, const uint8_t* word, int32_t word_count,
                        int32_t from) {
  return index_of(text, end, word, word_count, from);
}

int32_t index_of_utf16(const uint16_t* text, int32_t end, const uint16_t* word, int32_t word_count,
                       int32_t from) {
  return index_of(text, end, word, word_count, from);
}

}  // namespace bromo::x64::kernels
