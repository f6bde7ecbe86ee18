// How control enters a method, moves within it and leaves it.

#include <array>

#include "interpreter/generator.h"
#include "interpreter/slow_paths.h"
#include "model/method_body.h"

namespace bromo::interpreter {

void Generator::emit_entries() {
  const auto start_at_first_instruction = [this] {
    mov(r13, qword[rbp + offsetof(MethodBody, bytecode)]);
    mov(eax, dword[rbp + offsetof(MethodBody, local_count)]);
    lea(r14, ptr[local(rax)]);
  };
  const auto test_flag = [this](uint8_t flag) { test(byte[rbx + offsetof(Method, flags)], flag); };
  const auto save_entering_state = [this] {
    mov(qword[BROMO_FRAME(bcp)], r13);
    mov(dword[BROMO_FRAME(stack_depth)], abi::InterpreterFrame::kEntering);
  };
  // A virtual thread may come back from this on another stack.
  const auto enter_monitor = [=, this] {
    save_entering_state();
    call_entry(Entry::kMonitorEnter);
    mov(rbp, qword[BROMO_FRAME(body)]);
    start_at_first_instruction();
  };
  Label counted;
  Label polled;
  Label locked;
  Label warm;
  Label poll_on_entry;
  Label synchronized;

  // Other locals are left as they are: a frame's map has only those that have been written.
  align_to(32);
  bind(entry_);
  push_frame();
  start_at_first_instruction();
  mov(eax, dword[rbp + offsetof(MethodBody, call_count)]);
  inc(eax);
  mov(dword[rbp + offsetof(MethodBody, call_count)], eax);
  cmp(eax, dword[BROMO_TABLES(tiering.call_threshold)]);
  jump_if(Cc::kAbove, warm);
  bind(counted);
  poll(poll_on_entry);
  bind(polled);
  test_flag(AccessFlags::kSynchronized);
  jump_if(Cc::kNotZero, synchronized);
  bind(locked);
  mov(rbp, qword[rbp + offsetof(MethodBody, constant_entries)]);
  dispatch();

  Label is_static;
  bind(synchronized);
  test_flag(AccessFlags::kStatic);
  jump_if(Cc::kNotZero, is_static);
  lock_method(false, enter_monitor);
  jump(locked);
  bind(is_static);
  lock_method(true, enter_monitor);
  jump(locked);

  bind(poll_on_entry);
  save_entering_state();
  call_entry(Entry::kPoll);
  jump(polled);

  bind(warm);
  save_entering_state();
  mov(rsi, rsp);
  call_runtime(slow_paths::method_is_warm);
  test(al, al);
  jump_if(Cc::kZero, counted);
  lea(r14, ptr[local(0)]);
  pass_arguments(r14);
  pop_frame(rbp);
  jump_to_method();

  bind(interpret_call_);
  push_frame();
  start_at_first_instruction();
  jump(counted);
}

void Generator::emit_resume_points() {
  Label poll_and_dispatch;

  bind(poll_);
  save_state();
  call_entry(Entry::kPoll);
  dispatch();

  bind(warm_loop_);
  call_with_frame(slow_paths::loop_is_warm);
  test(rax, rax);
  jump_if(Cc::kZero, poll_and_dispatch);
  jmp(rax);

  bind(after_invoke_);
  mov(rdi, rsp);
  mov(rsi, rax);
  call_leaf(slow_paths::complete_invoke);
  bind(execute_);
  restore_state();
  dispatch();

  bind(null_fault_);
  jump(throw_through(Entry::kThrowNullPointer));

  // No ordinary runtime call will do, since that would bring an exception that stays pending straight back.
  Label not_caught;
  bind(catch_);
  mov(dword[BROMO_FRAME(stack_depth)], 0);
  mov(qword[BROMO_THREAD(last_java_sp)], rsp);
  mov(rdi, r15);
  mov(rsi, rsp);
  call_leaf(slow_paths::enter_handler);
  test(al, al);
  jump_if(Cc::kZero, not_caught, Reach::kShort);
  restore_state();
  bind(poll_and_dispatch);
  poll(poll_);
  dispatch();

  bind(not_caught);
  mov(rcx, qword[BROMO_FRAME(body)]);
  pop_frame(rcx);
  jump_to_entry(Entry::kUnwind);
}

void Generator::take_branch_rcx() {
  Label backward;
  add(r13, rcx);
  test(ecx, ecx);
  jump_if(Cc::kLessEqual, backward, Reach::kShort);
  dispatch();

  bind(backward);
  mov(rdx, qword[BROMO_FRAME(body)]);
  mov(eax, dword[rdx + offsetof(MethodBody, loop_count)]);
  inc(eax);
  mov(dword[rdx + offsetof(MethodBody, loop_count)], eax);
  cmp(eax, dword[BROMO_TABLES(tiering.loop_threshold)]);
  jump_if(Cc::kAbove, warm_loop_);
  poll(poll_);
  dispatch();
}

void Generator::take_branch() {
  movzx(ecx, word[r13 + 1]);
  bswap(rcx);
  sar(rcx, 48);
  take_branch_rcx();
}

void Generator::branch_if(Cc condition, unsigned popped_slots) {
  Label taken;
  lea(r14, ptr[operand(popped_slots)]);
  jump_if(condition, taken, Reach::kShort);
  next();
  bind(taken);
  take_branch();
}

void Generator::emit_branches() {
  constexpr std::array kConditions{Cc::kEqual,        Cc::kNotEqual, Cc::kLess,
                                   Cc::kGreaterEqual, Cc::kGreater,  Cc::kLessEqual};
  for (unsigned i = 0; i < kConditions.size(); ++i) {
    const bool is_equality = i < 2;

    begin(Opcode::kIfeq + i, 1);
    if (is_equality) alias(Opcode::kIfnull + i);
    test(eax, eax);
    branch_if(kConditions[i], 1);

    begin(Opcode::kIfIcmpeq + i, 1);
    if (is_equality) alias(Opcode::kIfAcmpeq + i);
    cmp(dword[operand(2)], eax);
    branch_if(kConditions[i], 2);
  }

  begin(Opcode::kGoto);
  take_branch();

  begin(Opcode::kGotoW);
  load_s4(rcx, r13 + 1);
  take_branch_rcx();

  Label& unwind = defer([this] {
    mov(qword[BROMO_FRAME(bcp)], r13);
    mov(dword[BROMO_THREAD(pending_exception)], eax);
    jump(catch_);
  });
  begin(Opcode::kAthrow, 1);
  test(eax, eax);
  jump_if(Cc::kNotZero, unwind);
  jump(null_fault_);
}

void Generator::emit_switches() {
  // Pops the key, which stays in eax, and points rsi at the default offset. Padding counts from the method's
  // first instruction, which may have any alignment.
  const auto find_operands = [this] {
    sub(r14, kSlotSize);
    mov(rdx, qword[BROMO_FRAME(body)]);
    mov(rsi, qword[rdx + offsetof(MethodBody, bytecode)]);
    lea(rcx, ptr[r13 + 4]);
    sub(rcx, rsi);
    and_(ecx, ~3U);
    add(rsi, rcx);
  };
  Label to_default;

  begin(Opcode::kTableswitch, 1);
  find_operands();
  load_s4(rdx, rsi + 4);  // low
  load_s4(rdi, rsi + 8);  // high
  sub(eax, edx);
  sub(edi, edx);
  cmp(eax, edi);
  jump_if(Cc::kAbove, to_default);
  load_s4(rcx, rsi + rax * 4 + 12);
  take_branch_rcx();

  // Searches the pairs numbered from edx up to edi.
  Label search;
  Label above;
  Label found;
  begin(Opcode::kLookupswitch, 1);
  find_operands();
  xor_(edx, edx);
  load_s4(rdi, rsi + 4);
  bind(search);
  cmp(edx, edi);
  jump_if(Cc::kAboveEqual, to_default);
  lea(r8d, ptr[rdx + rdi]);
  shr(r8d, 1);
  load_s4(rcx, rsi + r8 * 8 + 8);
  cmp(eax, ecx);
  jump_if(Cc::kEqual, found, Reach::kShort);
  jump_if(Cc::kGreater, above, Reach::kShort);
  mov(edi, r8d);
  jump(search);
  bind(above);
  lea(edx, ptr[r8 + 1]);
  jump(search);

  bind(found);
  lea(rsi, ptr[rsi + r8 * 8 + 12]);
  bind(to_default);
  load_s4(rcx, rsi);
  take_branch_rcx();
}

// The verifier lets any int be returned as a boolean, byte, char or short. The Method is in rbx.
void Generator::narrow_result() {
  const auto compare_type = [this](ValueType type) {
    cmp(byte[rbx + offsetof(Method, return_type)], static_cast<uint8_t>(type));
  };
  Label& narrowed = new_label();
  compare_type(ValueType::kInt);
  jump_if(Cc::kNotEqual, defer([=, this, &narrowed] {
            const auto narrow = [&](ValueType type, const auto& emit) {
              Label other;
              compare_type(type);
              jump_if(Cc::kNotEqual, other, Reach::kShort);
              emit();
              jump(narrowed);
              bind(other);
            };
            narrow(ValueType::kBoolean, [this] { and_(eax, 1); });
            narrow(ValueType::kChar, [this] { movzx(eax, ax); });
            narrow(ValueType::kByte, [this] { movsx(eax, al); });
            cwde();
            jump(narrowed);
          }));
  bind(narrowed);
}

// The MethodBody is in rsi and the Method in rbx.
void Generator::leave_method() {
  Label& unlocked = new_label();
  Label& unbalanced = defer([this] {
    call_with_frame(slow_paths::throw_unbalanced_locks);
    int3();
  });

  mov(edx, dword[BROMO_THREAD(lock_top)]);
  test(byte[rbx + offsetof(Method, flags)], AccessFlags::kSynchronized);
  jump_if(Cc::kNotZero, defer([this, &unlocked, &unbalanced] {
            dec(edx);
            cmp(edx, dword[BROMO_FRAME(lock_base)]);
            jump_if(Cc::kNotEqual, unbalanced);
            unlock_top(rcx, rdx);
            jump(unlocked);
          }));
  cmp(edx, dword[BROMO_FRAME(lock_base)]);
  jump_if(Cc::kNotEqual, unbalanced);
  bind(unlocked);
  pop_frame(rsi);
  ret();
}

void Generator::emit_returns() {
  for (const Opcode opcode : {Opcode::kIreturn, Opcode::kLreturn, Opcode::kAreturn, Opcode::kReturn}) {
    begin(opcode, classfile::info_of(opcode).popped_slots);
    if (opcode == Opcode::kLreturn) alias(Opcode::kDreturn);
    if (opcode == Opcode::kAreturn) alias(Opcode::kFreturn);
    mov(rsi, qword[BROMO_FRAME(body)]);
    mov(rbx, qword[rsi + offsetof(MethodBody, method)]);
    if (opcode == Opcode::kIreturn) narrow_result();
    leave_method();
  }
}

}  // namespace bromo::interpreter
