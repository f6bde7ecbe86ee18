#pragma once

#include <cstdint>

namespace bromo::gc {

struct MutatorState;

// What the heap keeps in each thread.
struct Mutator {
  // The allocation buffer, already zeroed. Both count 8-byte words from the base, so `top` is the next Ref.
  uint64_t top = 0;
  uint64_t end = 0;
  MutatorState* state = nullptr;  // Whatever else the collector needs.
};

}  // namespace bromo::gc
