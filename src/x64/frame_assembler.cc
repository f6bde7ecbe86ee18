#include "x64/frame_assembler.h"

#include "model/method_body.h"
#include "runtime/stack_limits.h"
#include "runtime/thread.h"
#include "support/bits.h"

namespace bromo::x64 {
namespace {

constexpr uint32_t kRegisterCount = abi::kArgumentRegisters.size();

MethodBody* make_body(Method& method) { return &method.body(); }

bool fits_in_reserve(Method& /*method*/, const std::byte* sp) {
  return may_use_reserve(*Thread::current(), sp);
}

void wait_out_safepoint(Thread& thread) { thread.poll(); }

}  // namespace

void FrameAssembler::store_argument_registers(const RegExp& first) {
  for (uint32_t i = 0; i < kRegisterCount; ++i)
    mov(qword[first + i * kSlotSize], reg(abi::kArgumentRegisters[i]));
}

void FrameAssembler::load_argument_registers(const RegExp& first) {
  for (uint32_t i = 0; i < kRegisterCount; ++i)
    mov(reg(abi::kArgumentRegisters[i]), qword[first + i * kSlotSize]);
}

void FrameAssembler::push_argument_registers() {
  sub(rsp, kPushedArgumentsSize);
  store_argument_registers(rsp);
}

void FrameAssembler::pop_argument_registers() {
  load_argument_registers(rsp);
  add(rsp, kPushedArgumentsSize);
}

void FrameAssembler::copy_extra_arguments(const RegExp& from, const RegExp& to, Reg64 scratch) {
  Label& done = new_label();
  cmp(byte[rbx + offsetof(Method, argument_slots)], kRegisterCount);
  jump_if(Cc::kAbove, defer([=, this, &done] {
            Label next;
            movzx(eax, byte[rbx + offsetof(Method, argument_slots)]);
            bind(next);
            dec(eax);
            mov(scratch, qword[from + rax * kSlotSize]);
            mov(qword[to + rax * kSlotSize], scratch);
            cmp(eax, kRegisterCount);
            jump_if(Cc::kAbove, next);
            jump(done);
          }));
  bind(done);
}

void FrameAssembler::pass_arguments(Reg64 first) {
  copy_extra_arguments(first, BROMO_THREAD(extra_arguments), rdi);
  load_argument_registers(first);
}

void FrameAssembler::push_frame() {
  Label& has_body = new_label();
  mov(rbp, qword[rbx + offsetof(Method, current_body)]);
  test(rbp, rbp);
  jump_if(Cc::kZero, defer([this, &has_body] {
            call_keeping_arguments(make_body);
            mov(rbp, rax);
            jump(has_body);
          }));
  bind(has_body);

  mov(eax, dword[rbp + offsetof(MethodBody, slot_count)]);
  neg(rax);
  lea(rax, ptr[rsp + rax * kSlotSize - kFirstSlot]);
  cmp(rax, qword[BROMO_THREAD(overflow_limit)]);
  Label& fits = new_label();
  jump_if(Cc::kBelowEqual, defer([this, &fits] {
            mov(r13, rax);
            lea(rax, ptr[rsp + sizeof(void*)]);
            mov(qword[BROMO_THREAD(last_java_sp)], rax);
            call_keeping_arguments(fits_in_reserve);
            test(al, al);
            mov(rax, r13);
            jump_if(Cc::kNotZero, fits);
            jump_to_entry(Entry::kThrowStackOverflow);
          }));
  bind(fits);
  mov(rsp, rax);

  store_argument_registers(rsp + kFirstSlot);
  copy_extra_arguments(BROMO_THREAD(extra_arguments), rsp + kFirstSlot, rdi);
  mov(qword[BROMO_FRAME(body)], rbp);
  mov(eax, dword[BROMO_THREAD(lock_top)]);
  mov(dword[BROMO_FRAME(lock_base)], eax);
}

void FrameAssembler::pop_frame(Reg64 body) {
  mov(body.cvt32(), dword[body + offsetof(MethodBody, slot_count)]);
  lea(rsp, ptr[rsp + body * kSlotSize + kFirstSlot]);
}

void FrameAssembler::push_native_frame() {
  push_frame();
  mov(rax, qword[rbp + offsetof(MethodBody, bytecode)]);
  mov(qword[BROMO_FRAME(bcp)], rax);
  mov(dword[BROMO_FRAME(stack_depth)], 0);
}

void FrameAssembler::call_native(Reg64 function, size_t stack_bytes, abi::Activity activity,
                                 const std::function<void(uint32_t)>& pass_arguments) {
  // A collector may walk the frame as soon as the thread is safe, so the return address must be there first.
  Label returned;
  load_address(rax, returned);
  mov(qword[rsp - 8], rax);
  mov(qword[BROMO_THREAD(last_java_sp)], rsp);

  const auto below = static_cast<uint32_t>(align_up(stack_bytes + sizeof(void*), 16));
  sub(rsp, below);
  pass_arguments(below);
  if (activity == abi::Activity::kSafe) mov(dword[BROMO_THREAD(activity)], static_cast<uint32_t>(activity));
  call(function);
  bind(returned);
  add(rsp, below);
}

void FrameAssembler::become_running() {
  Label& running = new_label();
  mov(eax, static_cast<uint32_t>(abi::Activity::kRunning));
  xchg(dword[BROMO_THREAD(activity)], eax);
  cmp(qword[BROMO_THREAD(stack_limit)], static_cast<uint32_t>(abi::kPollArmed));
  jump_if(Cc::kEqual, defer([this, &running] {
            mov(rdi, r15);
            call_leaf(wait_out_safepoint);
            jump(running);
          }));
  bind(running);
}

void FrameAssembler::return_from_native() {
  pop_frame(rbp);
  cmp(dword[BROMO_THREAD(pending_exception)], 0);
  jump_if(Cc::kNotEqual, defer([this] { jump_to_entry(Entry::kUnwind); }));
  ret();
}

void FrameAssembler::lock_method(bool is_static, const std::function<void()>& enter_monitor) {
  if (is_static) {
    mov(rsi, qword[rbx + offsetof(Method, holder)]);
    mov(rsi, qword[rsi + offsetof(Class, mirror)]);
    mov(esi, dword[rsi]);
  } else {
    mov(esi, dword[rsp + kFirstSlot]);
  }
  Label& locked = new_label();
  lock_object(rsi, rcx, rdx, defer([this, enter_monitor, &locked] {
                enter_monitor();
                jump(locked);
              }));
  bind(locked);
}

void FrameAssembler::select_method(Reg64 id, Reg64 interface, Reg64 scratch, Label& missing) {
  static_assert(Dispatch::kDirect < Dispatch::kVirtual && Dispatch::kVirtual < Dispatch::kInterface);
  Label& done = new_label();
  cmp(byte[rbx + offsetof(Method, dispatch)], static_cast<uint8_t>(Dispatch::kVirtual));
  jump_if(Cc::kBelow, done, Reach::kShort);
  jump_if(Cc::kAbove, defer([=, this, &done, &missing] {
            select_interface(rbx, id, interface, scratch, missing);
            jump(done);
          }));
  select_virtual(rbx, id);
  bind(done);
}

}  // namespace bromo::x64
