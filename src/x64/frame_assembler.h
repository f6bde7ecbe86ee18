#pragma once

#include <cstddef>

#include "abi/frames.h"
#include "x64/macro_assembler.h"

// The address of a member of the abi::InterpreterFrame at rsp.
#define BROMO_FRAME(member) (rsp + offsetof(::bromo::abi::InterpreterFrame, member))

namespace bromo::x64 {

// For code that receives or makes calls to methods it learns of only at run time: the interpreter, native
// wrappers and linking stubs. The Method is in rbx throughout.
class FrameAssembler : public MacroAssembler {
 public:
  using MacroAssembler::MacroAssembler;

  static constexpr size_t kSlotSize = sizeof(abi::Slot);
  static constexpr size_t kFirstSlot = sizeof(abi::InterpreterFrame);

  // At a method's entry: makes an abi::InterpreterFrame with the arguments as its first locals, or throws
  // StackOverflowError from the caller. Sets `body` and `lock_base`, and leaves the MethodBody in rbp.
  // Clobbers r13.
  void push_frame();
  void pop_frame(Reg64 body);  // Clobbers `body`.

  // The same frame for a native method, fit for calls.
  void push_native_frame();
  // From that frame, calls a C function as a thread of that activity. `pass_arguments` finds rsp at the
  // `stack_bytes` that are set aside for it, and the frame that far and some more above: it gets how far.
  void call_native(Reg64 function, size_t stack_bytes, abi::Activity activity,
                   const std::function<void(uint32_t frame_offset)>& pass_arguments);
  void become_running();  // Keeps only the registers that C does.
  // Returns rax, or throws the pending exception. The MethodBody is in rbp.
  void return_from_native();

  // A runtime call that goes back to the address at rsp.
  template <typename Function>
  void jump_to_runtime(Function* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    jump_to_entry(Entry::kCallRuntime);
  }

  // Always moves eight slots to or from the argument registers, which is cheaper than asking how many count.
  void store_argument_registers(const RegExp& first);
  void load_argument_registers(const RegExp& first);
  // Passes all of the method's arguments. Clobbers rax.
  void pass_arguments(Reg64 first);

  // Takes a synchronized method's lock. If it is contended, `enter_monitor` calls kMonitorEnter with rsi.
  void lock_method(bool is_static, const std::function<void()>& enter_monitor);

  // Replaces the resolved Method with the one that a virtual or interface call selects for the class `id`.
  // On the way to `missing`, `interface` holds the interface that the class lacks.
  void select_method(Reg64 id, Reg64 interface, Reg64 scratch, Label& missing);

  // At a method's entry: calls the leaf `function(Method&, r13)`, and keeps the arguments.
  template <typename Function>
  void call_keeping_arguments(Function* function) {
    push_argument_registers();
    mov(rdi, rbx);
    mov(rsi, r13);
    call_leaf(function);
    pop_argument_registers();
  }
  // These align the stack, and leave the slots at rsp.
  void push_argument_registers();
  void pop_argument_registers();
  static constexpr uint32_t kPushedArgumentsSize = (abi::kArgumentRegisters.size() + 1) * kSlotSize;

 private:
  // Copies those of the method's arguments that do not fit in registers. Clobbers rax and `scratch`.
  void copy_extra_arguments(const RegExp& from, const RegExp& to, Reg64 scratch);
};

}  // namespace bromo::x64
