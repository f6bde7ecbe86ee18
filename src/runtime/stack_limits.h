#pragma once

// The low end of a thread's stack, which Java code may not use:
//
//   stack_low | always free | for throwing | for native code | for @ReservedStackAccess | overflow_limit

#include <cstddef>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Added to the size of each stack that the VM creates.
inline constexpr size_t kStackReserve = 128 * kKiB;

// Measures the calling thread's stack and sets its limits.
void set_up_stack(Thread& thread);

// For C++ that recurses or calls Java: StackOverflowError if the stack is used up.
Result<void> check_stack(Thread& thread);
// Whether a frame at `sp`, beyond the limit, is allowed because a caller has @ReservedStackAccess.
bool may_use_reserve(Thread& thread, const std::byte* sp);

// Whether frames that have run before, a little higher up on another stack, may be put back down to `sp`.
bool has_room_to_resume(const Thread& thread, const std::byte* sp);

// Lets Java code go beyond the limit, to construct a StackOverflowError. Both ends are safepoints.
class OverflowHeadroom {
 public:
  explicit OverflowHeadroom(Thread& thread);
  ~OverflowHeadroom();
  OverflowHeadroom(const OverflowHeadroom&) = delete;

 private:
  Thread& thread_;
};

}  // namespace bromo
