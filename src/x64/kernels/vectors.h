#pragma once

// The kernels mostly see short strings, where SSE2 is as fast as anything wider and needs no dispatch.

#include <emmintrin.h>

#include <cstdint>
#include <cstring>

namespace bromo::x64::kernels {

using Vector = __m128i;

// At any alignment.
template <typename Word>
Word load(const void* address) {
  Word word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

template <typename Word>
void store(void* address, Word word) {
  std::memcpy(address, &word, sizeof word);
}

// One for each byte.
inline uint32_t sign_bits(Vector bytes) { return static_cast<uint32_t>(_mm_movemask_epi8(bytes)); }

}  // namespace bromo::x64::kernels
