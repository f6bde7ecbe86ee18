#pragma once

#include <cstdint>

namespace bromo {
class Thread;
struct MethodBody;
}  // namespace bromo

namespace bromo::interpreter {

// Generates the stubs and the interpreter, and fills generated_code. Boot calls it once the heap exists and
// before any class is loaded.
void generate();

// Where deoptimisation goes on in an abi::InterpreterFrame that it has built, with rsp at the frame's sp and
// all four of its header fields set. Only r12 and r15 need be right.
struct ResumePoints {
  // Runs the instruction at bcp, with stack_depth operands.
  const uint8_t* execute;
  // Completes the invoke at bcp, with its result in rax. stack_depth excludes the arguments. This is also the
  // return address to give the frame of its callee.
  const uint8_t* after_invoke;
  // Throws the pending exception at bcp.
  const uint8_t* throw_pending;

  // Not a resume point but an entry, for any method with bytecode: it checks the stack, polls, and interprets
  // the call whatever compiled code there is.
  const uint8_t* interpret_call;
};
const ResumePoints& resume_points();

// A hook is called each time that its count in the MethodBody is above the threshold, so it should lower the
// count. It may reach safepoints, but must not throw.
struct Tiering {
  uint32_t call_threshold;
  uint32_t loop_threshold;

  // Called on entry, before any lock is taken. If the method has a new entry afterwards, the call goes there.
  void (*method_is_warm)(Thread& thread, MethodBody& body);

  // Called at the target of a backward branch, if the operand stack is empty. Returns null, or code that
  // takes over the activation, with its locks: the interpreter jumps there with rsp at its frame's sp. No
  // safepoint comes between the hook's return and that jump.
  const void* (*loop_is_warm)(Thread& thread, MethodBody& body, uint32_t bci);
};
// Until this is called, nothing is ever warm.
void set_tiering(const Tiering& tiering);

}  // namespace bromo::interpreter
