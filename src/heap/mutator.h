#pragma once

#include <cstdint>

namespace bromo::gc {

// What the heap keeps in each thread.
struct Mutator {
  // The allocation buffer, already zeroed. Both count 8-byte words from the base, so `top` is the next Ref.
  uint64_t top = 0;
  uint64_t end = 0;
  uint64_t words_taken = 0;  // Over the thread's life, counting all of the current buffer.

  uint64_t allocated_bytes() const { return (words_taken - (end - top)) * 8; }
};

}  // namespace bromo::gc
