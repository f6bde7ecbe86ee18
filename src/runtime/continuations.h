#pragma once

// jdk.internal.vm.Continuation. Its frames lie above an *entry*, the frame of Continuation.enterSpecial().
// Freezing copies them to the heap and returns from the entry; thawing copies them above a new one.

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/handle.h"
#include "runtime/stack_walk.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

struct Waiter;

// Why frames cannot be frozen, in the library's numbering.
enum class Pinned : int32_t { kNo = 0, kCriticalSection = 2, kNative = 3, kMonitor = 4 };

// Object.wait0() is the one native method whose frame can be frozen.
enum class TopFrame : uint8_t { kJava, kWait };

// Freezes the thread's innermost continuation. Unless that fails or is pinned, the runtime call in progress
// will return from the entry instead, and the caller must reach no safepoint on the way. The frozen frames
// see that call return 0 once they are thawed, with no register as they left it.
//
// `queue` is called once freezing is certain. If it gives a waiter, thawing waits for that monitor.
Result<Pinned> freeze(Thread& thread, TopFrame top, FunctionRef<Waiter*()> queue);

// Of the continuations up to the innermost one of that scope.
Pinned pinned_within(Thread& thread, Ref scope);

// Continuation.pin() and unpin().
Result<void> pin_continuation(Thread& thread);
Result<void> unpin_continuation(Thread& thread);

// The two halves of resuming, called from an entry. The first gives the bytes that the frames take below the
// entry's sp, or 0 if they must stay frozen. The second is called as if by the newest of them.
Result<size_t> prepare_to_thaw(Thread& thread, Ref continuation);
Result<void> thaw(Thread& thread, Ref continuation);

// The newest entry for which `is_wanted` holds.
std::optional<Frame> find_entry(Thread& thread, FunctionRef<bool(const Frame&)> is_wanted);
Ref continuation_of(const Frame& entry);

// A copy of a continuation's frozen frames that can be walked, until the next safepoint.
class FrozenStack {
 public:
  explicit FrozenStack(Ref continuation);
  FrozenStack(const FrozenStack&) = delete;

  // Empty unless it is frozen.
  StackRange range() const { return range_; }
  Ref awaited_monitor() const { return awaited_monitor_; }

 private:
  std::vector<abi::Slot> frames_;
  std::vector<abi::LockEntry> locks_;
  StackRange range_{};
  Ref awaited_monitor_;
};

}  // namespace bromo
