#pragma once

#include "heap/heap.h"
#include "runtime/thread.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Stops every other thread and runs `operation` on this one. The caller is running, or not attached at all.
// It is a safepoint itself. Calls may nest.
void stop_the_world(FunctionRef<void(const gc::WorldStopped&)> operation);

// How often the world has been stopped. For running threads.
uint64_t safepoint_count();

// The slow path of a poll in Java code: waits out any safepoint, then throws if another thread has sent an
// exception. Only calls overflow the stack: a frame that deoptimisation has grown past the limit goes on.
Result<void> handle_poll(Thread& thread);

// From now on every poll in Java code fails, and collects. For finding stale references.
void collect_at_every_poll();

// Makes a stopped thread throw at its next poll in Java code.
void send_exception(const gc::WorldStopped& world, Thread& target, Ref exception);

}  // namespace bromo
