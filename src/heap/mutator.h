#pragma once

#include <cstdint>

namespace bromo::gc {

// A thread's buffer is zeroed this many bytes at a time, just before they are filled.
inline constexpr int32_t kZeroingStep = 16 * 1024;
// Each allocation should prefetch this far past the top. Then the next step is in the cache when it is
// zeroed.
inline constexpr int32_t kAllocationPrefetchDistance = kZeroingStep + 512;

struct ReferenceLog;

// What the heap keeps in each thread. Positions count 8-byte words from the base, so `top` is the next Ref.
struct Mutator {
  uint64_t top = 0;
  uint64_t end = 0;  // Of the zeroed part of the buffer.
  uint32_t buffer_end = 0;
  uint32_t buffer_words = 0;    // Grows with the thread's appetite.
  uint64_t words_taken = 0;     // Over the thread's life, counting all up to `end`.
  ReferenceLog* log = nullptr;  // Null unless a snapshot is being marked; see snapshot.h.

  uint64_t allocated_bytes() const { return (words_taken - (end - top)) * 8; }
};

}  // namespace bromo::gc
