#pragma once

#include <cstdint>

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

  const uint8_t*& pc() const { return reinterpret_cast<const uint8_t**>(sp)[-1]; }
  abi::InterpreterFrame& interpreted() const { return *reinterpret_cast<abi::InterpreterFrame*>(sp); }
  std::byte* caller_sp() const;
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

// Both go from the newest to the oldest, until `visit` returns false. The thread is the current one, or the
// world is stopped. On the current thread, `visit` may reach safepoints.
void for_each_frame(Thread& thread, FunctionRef<bool(const Frame&)> visit);
void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit);

struct CatchPoint {
  const uint8_t* pc;
  std::byte* sp;
};

// Finds the first frame, from the one at `sp` down, that wants to see the pending exception. That is any
// interpreter or entry frame, and a compiled frame that says so. Reaches no safepoint.
CatchPoint find_catch_point(std::byte* sp);

}  // namespace bromo
