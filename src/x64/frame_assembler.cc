#include "x64/frame_assembler.h"

#include "model/method_body.h"

namespace bromo::x64 {
namespace {

constexpr uint32_t kRegisterCount = abi::kArgumentRegisters.size();

MethodBody* make_body(Method& method) { return &method.body(); }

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
  jump_if(Cc::kBelowEqual, defer([this] { jump_to_entry(Entry::kThrowStackOverflow); }));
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

void FrameAssembler::lock_method(bool is_static, const std::function<void()>& prepare_call) {
  if (is_static) {
    mov(rsi, qword[rbx + offsetof(Method, holder)]);
    mov(rsi, qword[rsi + offsetof(Class, mirror)]);
    mov(esi, dword[rsi]);
  } else {
    mov(esi, dword[rsp + kFirstSlot]);
  }
  Label& locked = new_label();
  lock_object(rsi, rcx, rdx, defer([this, prepare_call, &locked] {
                prepare_call();
                call_entry(Entry::kMonitorEnter);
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
