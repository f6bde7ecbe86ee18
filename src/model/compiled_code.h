#pragma once

#include <cstdint>

#include "model/ref.h"
#include "support/function_ref.h"

namespace bromo {

struct MethodBody;

// One method activation, of the several that a compiled frame may stand for.
struct SourceScope {
  MethodBody* body;
  uint32_t bci;
  uint32_t lock_count;  // Entries that this activation has on the thread's lock stack.
};

// What the runtime needs to know about a compiled method. `pc` is always a return address into its code.
struct CompiledCode {
  uint32_t frame_size = 0;  // From the frame's sp up to its return address.

  void for_each_reference(const uint8_t* pc, std::byte* sp, FunctionRef<void(Ref&)> visit) const;

  // Innermost first, until `visit` returns false. Returns whether it went through all.
  bool for_each_scope(const uint8_t* pc, FunctionRef<bool(const SourceScope&)> visit) const;

  // Where the frame goes on, with the exception still pending, when the call at `pc` throws. Null to drop it.
  const uint8_t* exception_target(const uint8_t* pc) const;

  // Where to go on when the instruction at `fault_pc` touches null. Null if it is not an implicit check.
  const uint8_t* null_check_target(const uint8_t* fault_pc) const;
};

}  // namespace bromo
