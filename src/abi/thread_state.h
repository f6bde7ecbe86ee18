#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "abi/frames.h"
#include "heap/mutator.h"

namespace bromo::abi {

// kSafe: in native code or blocked, touching no object, so a safepoint need not wait for it.
// Becoming kSafe is a release store. Becoming kRunning is an exchange, followed by a poll.
enum class Activity : uint32_t { kRunning, kSafe };

// Stored in stack_limit to make the next poll fail.
inline constexpr uintptr_t kPollArmed = UINTPTR_MAX;

// To lock: set header::kLocked atomically and push {object, 0}; if it was set and the object is on this
// stack, push {object, 1}. To unlock: pop; if not recursive, clear kLocked atomically, and wake a waiter if
// kParked is set.
struct LockEntry {
  Ref object;
  uint32_t recursive;
};

// The part of a thread that generated code touches.
struct ThreadState {
  std::atomic<uintptr_t> stack_limit = 0;  // A poll fails when rsp is at or below it.
  gc::Mutator mutator;
  // The sp of the last Java frame while the thread is in C++ or native code; null if there is none.
  // Meaningless while Java code runs.
  std::byte* last_java_sp = nullptr;
  Ref pending_exception;
  Ref java_thread;  // Thread.currentThread()
  Ref carrier_thread;
  Ref scoped_value_cache;

  LockEntry* lock_stack = nullptr;  // The entry below the first is readable, and null.
  uint32_t lock_top = 0;            // Entries in use.
  uint32_t lock_capacity = 0;

  Ref* handle_top = nullptr;  // A native wrapper restores it, which frees the call's local references.
  std::atomic<Activity> activity = Activity::kSafe;
  uintptr_t overflow_limit = 0;         // What stack_limit is when no poll is asked for.
  const void* jni_functions = nullptr;  // This field's address is the thread's JNIEnv*.

  // Indexed by slot, so the first eight are unused.
  std::array<Slot, 256> extra_arguments;
};

}  // namespace bromo::abi
