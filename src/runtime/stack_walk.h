#pragma once

#include <cstdint>
#include <span>

#include "abi/frames.h"
#include "model/code_heap.h"
#include "model/method.h"
#include "runtime/thread.h"
#include "support/function_ref.h"

namespace bromo {

// A physical Java frame: interpreted, native or compiled.
struct Frame {
  std::byte* sp;
  const CodeBlob* code;

  static Frame at(std::byte* sp);

  const uint8_t*& pc() const { return reinterpret_cast<const uint8_t**>(sp)[-1]; }
  abi::InterpreterFrame& interpreted() const { return *reinterpret_cast<abi::InterpreterFrame*>(sp); }
  std::byte* caller_sp() const;

  // Whether it is that of Continuation.enterSpecial(), with the continuation's frames above it.
  bool enters_continuation() const;
  bool enters_virtual_thread() const;
};

// Consecutive frames, with the lock stack as the newest of them sees it.
struct StackRange {
  std::byte* top;
  const std::byte* end = nullptr;  // The sp of the first frame that is left out, if any is.
  std::span<const abi::LockEntry> locks = {};

  static StackRange of(const Thread& thread) {
    return {thread.last_java_sp, nullptr, {thread.lock_stack, thread.lock_top}};
  }
};

// A method activation as Java sees it, whether inlined or not.
struct Activation {
  Method* method;
  MethodBody* body;
  uint32_t bci;  // 0 in a native method.
  Frame frame;
  // Its entries on the thread's lock stack.
  uint32_t first_lock;
  uint32_t lock_count;
};

// These go from the newest to the oldest, until `visit` returns false. The thread is the current one, or the
// world is stopped. On the current thread, `visit` may reach safepoints.
void for_each_frame(Thread& thread, FunctionRef<bool(const Frame&)> visit);
void for_each_frame(const StackRange& range, FunctionRef<bool(const Frame&)> visit);
// Both stop where a virtual thread's frames end and its carrier's begin.
void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit);
void for_each_activation(const StackRange& range, FunctionRef<bool(const Activation&)> visit);

struct CatchPoint {
  const uint8_t* pc;
  std::byte* sp;
};

// Finds the first frame, from the one at `sp` down, that wants to see the pending exception. That is any
// interpreter or entry frame, and a compiled frame that says so. Reaches no safepoint.
CatchPoint find_catch_point(std::byte* sp);

}  // namespace bromo
