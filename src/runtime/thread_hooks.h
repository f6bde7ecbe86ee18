#pragma once

// What agents need of threads.

#include <atomic>

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Called on a platform thread before its run(), and after its Thread.exit(). Null without an agent.
inline std::atomic<void (*)(Thread&)> thread_started_hook = nullptr;
inline std::atomic<void (*)(Thread&)> thread_ending_hook = nullptr;

// Starts a java.lang.Thread that is new, with `run` in place of its own run().
Result<void> start_thread_with(Thread& thread, Handle java_thread, void (*run)(Thread& self));

}  // namespace bromo
