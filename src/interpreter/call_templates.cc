// The invoke instructions.

#include "interpreter/generator.h"
#include "model/method_body.h"

namespace bromo::interpreter {

// Those of the Method in rbx. They stay readable at r14.
void Generator::pop_arguments() {
  movzx(eax, byte[rbx + offsetof(Method, argument_slots)]);
  shl(eax, 3);
  sub(r14, rax);
}

// The Method does not survive its call, so the slot that awaits the result notes how large that is.
void Generator::invoke() {
  save_state();
  pass_arguments(r14);
  movzx(eax, byte[rbx + offsetof(Method, return_type)]);
  movzx(eax, byte[BROMO_TABLES(operand_bytes) + rax]);
  mov(qword[r14], rax);
  call_method();

  restore_state();
  mov(rcx, qword[r14]);
  mov(qword[r14], rax);
  add(r14, rcx);
  next();
}

// From the entry of a LinkedCall to its adapter, with the appendix among the popped arguments.
void Generator::take_linked_call() {
  Label no_appendix;
  load_target(rdx);
  mov(rbx, qword[rdx + offsetof(LinkedCall, adapter)]);
  mov(rax, qword[rdx + offsetof(LinkedCall, appendix)]);
  test(rax, rax);
  jump_if(Cc::kZero, no_appendix, Reach::kShort);
  mov(eax, dword[rax]);
  mov(qword[r14], rax);
  add(r14, kSlotSize);
  bind(no_appendix);
  pop_arguments();
}

void Generator::emit_invokes() {
  begin(Opcode::kInvokestatic);
  load_resolved_entry(ConstantEntry::kInvokeStatic);
  load_target(rbx);
  pop_arguments();
  invoke();

  begin(Opcode::kInvokespecial);
  load_resolved_entry(ConstantEntry::kInvokeSpecial);
  load_target(rbx);
  pop_arguments();
  cmp(dword[r14], 0);
  jump_if(Cc::kEqual, null_fault_);
  invoke();

  emit_invoke_virtual();
  emit_invoke_interface();
  emit_invoke_dynamic();
}

void Generator::emit_invoke_virtual() {
  Label& resolved = new_label();
  Label unusual;
  Label polymorphic;

  begin(Opcode::kInvokevirtual);
  load_constant_entry();
  test_detail(ConstantEntry::kInvokeVirtual);
  jump_if(Cc::kNoCarry, unusual);
  bind(resolved);
  test_detail(ConstantEntry::kLinkedCall);
  jump_if(Cc::kCarry, polymorphic);
  load_target(rbx);
  pop_arguments();
  mov(esi, dword[r14]);
  load_class(rcx, rsi);
  select_method(rcx, rdx, rax, throw_through(Entry::kThrowMissingInterface));
  invoke();

  bind(unusual);
  test_detail(ConstantEntry::kLinkedCall);
  jump_if(Cc::kNoCarry, resolve_then(resolved));
  bind(polymorphic);
  take_linked_call();
  cmp(dword[r14], 0);
  jump_if(Cc::kEqual, null_fault_);
  invoke();
}

// The receiver must implement the interface that the instruction names. When that interface also declares the
// method, as it mostly does, one probe proves both.
void Generator::emit_invoke_interface() {
  const Reg64 receiver = rsi;
  const Reg64 id = rcx;
  const Reg64 named = rdx;
  const Reg64 holder = rdi;
  Label& missing = throw_through(Entry::kThrowMissingInterface);
  Label check_named;
  Label not_by_interface;
  Label selected;

  begin(Opcode::kInvokeinterface);
  load_resolved_entry(ConstantEntry::kInvokeInterface);
  load_named_class(named);
  load_target(rbx);
  pop_arguments();
  mov(receiver.cvt32(), dword[r14]);
  load_class(id, receiver);
  cmp(byte[rbx + offsetof(Method, dispatch)], static_cast<uint8_t>(Dispatch::kInterface));
  jump_if(Cc::kNotEqual, not_by_interface);
  select_interface(rbx, id, holder, rax, missing);
  cmp(holder, named);
  jump_if(Cc::kNotEqual, check_named);
  bind(selected);
  invoke();

  bind(not_by_interface);
  select_method(id, holder, rax, missing);
  bind(check_named);
  check_subtype(id, named, rax, missing);
  jump(selected);
}

void Generator::emit_invoke_dynamic() {
  Label& linked = new_label();
  begin(Opcode::kInvokedynamic);
  mov(rdx, qword[BROMO_FRAME(body)]);
  mov(rdx, qword[rdx + offsetof(MethodBody, call_sites)]);
  movzx(ecx, word[r13 + 3]);
  mov(rbx, qword[rdx + rcx * sizeof(ConstantEntry)]);
  test(ebx, ebx);
  jump_if(Cc::kZero, resolve_then(linked));
  bind(linked);
  take_linked_call();
  invoke();
}

}  // namespace bromo::interpreter
