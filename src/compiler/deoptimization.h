#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/backend/location.h"

namespace bromo {
class Thread;
}

namespace bromo::compiler {

using SavedRegisters = std::array<uint64_t, kRegisterCount>;

// The interpreter frames that replace a compiled one. The stub copies them to `sp` and jumps to `pc`.
struct Resumption {
  const uint64_t* frames;
  size_t word_count;
  std::byte* sp;
  const void* pc;
  uint64_t result;  // For rax.
};

// Called by the stub, from an exit or from a return into invalid code. The compiled frame is at `sp`.
const Resumption* deoptimize(Thread& thread, const SavedRegisters& registers, std::byte* sp);

}  // namespace bromo::compiler
