#pragma once

// A copy of what a stopped thread is doing, which outlasts the pause.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "heap/heap.h"
#include "jdk/stack/stack_trace.h"
#include "runtime/handle.h"

namespace bromo {

enum class HiddenFrames : uint8_t { kOmit, kKeep };

// The ordinals of ThreadSnapshot.BlockerLockType.
enum class Blocker : int32_t { kParkedFor, kWaitingToLock, kWaitingOn };

struct HeldLock {
  Handle object;
  int32_t depth;  // Of the frame that took it; -1 for JNI's.
};

struct ThreadSample {
  std::vector<TracePoint> points;
  std::vector<HeldLock> locks;
  ThreadStatus status = ThreadStatus::kNew;
  Handle blocked_on;
  Blocker blocker = Blocker::kParkedFor;
};

// Takes the points. Nothing unless the thread is alive. Leaves handles that keep the points' classes loaded.
// A limit of 0 is none.
std::optional<ThreadSample> sample_thread(const gc::WorldStopped& world, Thread& self, Ref java_thread,
                                          HiddenFrames hidden, size_t depth_limit = 0);

// Adds the rest, in the same pause. Depths do not count hidden frames.
void sample_locks(Thread& self, Ref java_thread, ThreadSample& result);

}  // namespace bromo
