#include "interpreter/generator.h"

#include <bit>
#include <utility>

#include "interpreter/slow_paths.h"
#include "model/method_body.h"
#include "runtime/services.h"

namespace bromo::interpreter {

void Generator::generate() {
  int3();  // The template of whatever is not an opcode, and of jsr and ret, which never get here.
  emit_entries();
  emit_constants();
  emit_locals();
  emit_shuffles();
  emit_integer_arithmetic(Opcode::kIadd, Opcode::kIshl, Opcode::kIand, 1);
  emit_integer_arithmetic(Opcode::kLadd, Opcode::kLshl, Opcode::kLand, 2);
  emit_branches();
  emit_returns();
  emit_invokes();
  emit_field_read(Opcode::kGetfield);
  emit_field_read(Opcode::kGetstatic);
  emit_field_write(Opcode::kPutfield);
  emit_field_write(Opcode::kPutstatic);
  emit_array_accesses();
  emit_allocations();
  emit_type_checks();
  emit_monitors();
  emit_switches();
  emit_floating_arithmetic(Opcode::kFadd, 1);
  emit_floating_arithmetic(Opcode::kDadd, 2);
  emit_conversions();
  emit_comparisons();
  emit_wide();
  emit_resume_points();

  const uint8_t* code = install(CodeKind::kInterpreter, "interpreter");
  Tables& filled = tables();
  for (size_t top = 0; top < filled.templates.size(); ++top) {
    for (size_t opcode = 0; opcode < templates_.size(); ++opcode) {
      filled.templates[top][opcode] = code + templates_[opcode].start[top];
    }
  }
  for (unsigned type = 0; type < kValueTypeCount; ++type) {
    filled.operand_bytes[type] = static_cast<uint8_t>(slot_count(static_cast<ValueType>(type)) * kSlotSize);
  }
  filled.entry = code + entry_.position();
  filled.resume_points = {.execute = code + execute_.position(),
                          .after_invoke = code + after_invoke_.position(),
                          .throw_pending = code + catch_.position(),
                          .interpret_call = code + interpret_call_.position()};
  generated_code.interpreter_catch = code + catch_.position();
  generated_code.interpreter_null_fault = code + null_fault_.position();
}

void Generator::begin(Opcode opcode, unsigned top_slots) {
  current_ = opcode;
  top_slots_ = top_slots;
  length_ = classfile::info_of(opcode).length;

  align_to(32);
  Template& begun = templates_[static_cast<size_t>(opcode)];
  begun.start[static_cast<size_t>(Top::kInMemory)] = offset();
  if (top_slots != 0) mov(rax, qword[operand(top_slots)]);
  begun.start[static_cast<size_t>(Top::kInRegister)] = offset();
}

void Generator::alias(Opcode opcode) {
  templates_[static_cast<size_t>(opcode)] = templates_[static_cast<size_t>(current_)];
}

void Generator::dispatch(unsigned step, Top top) {
  movzx(ecx, byte[r13 + step]);
  if (step != 0) add(r13, step);
  jmp(qword[BROMO_TABLES(templates) + static_cast<size_t>(top) * sizeof(Tables::Templates) + rcx * 8]);
}

void Generator::next(unsigned popped_slots) {
  if (popped_slots != 0) sub(r14, static_cast<uint32_t>(popped_slots * kSlotSize));
  dispatch(length_);
}

void Generator::push_and_next(unsigned popped_slots, unsigned pushed_slots) {
  mov(qword[operand(popped_slots)], rax);
  if (pushed_slots != popped_slots)
    add(r14, static_cast<uint32_t>((pushed_slots - popped_slots) * kSlotSize));
  dispatch(length_, Top::kInRegister);
}

void Generator::load_u2(Reg64 result, unsigned position) {
  movzx(result.cvt32(), word[r13 + position]);
  rol(result.cvt16(), 8);
}

void Generator::load_s4(Reg64 result, const RegExp& address) {
  mov(result.cvt32(), dword[address]);
  bswap(result);
  sar(result, 32);
}

void Generator::save_state() {
  mov(r10, qword[BROMO_FRAME(body)]);
  lea(r11, ptr[r14 - kFirstSlot]);
  sub(r11, rsp);
  shr(r11d, std::countr_zero(kSlotSize));
  sub(r11d, dword[r10 + offsetof(MethodBody, local_count)]);
  mov(dword[BROMO_FRAME(stack_depth)], r11d);
  mov(qword[BROMO_FRAME(bcp)], r13);
}

void Generator::restore_state() {
  mov(rcx, qword[BROMO_FRAME(body)]);
  mov(r13, qword[BROMO_FRAME(bcp)]);
  mov(edx, dword[BROMO_FRAME(stack_depth)]);
  add(edx, dword[rcx + offsetof(MethodBody, local_count)]);
  lea(r14, ptr[local(rdx)]);
  mov(rbp, qword[rcx + offsetof(MethodBody, constant_entries)]);
}

// A handler starts with an empty operand stack, so the operands need not be kept.
Label& Generator::throw_through(Entry entry, std::function<void()> load_arguments) {
  return defer([this, entry, load_arguments = std::move(load_arguments)] {
    load_arguments();
    mov(qword[BROMO_FRAME(bcp)], r13);
    mov(dword[BROMO_FRAME(stack_depth)], 0);
    call_entry(entry);
    int3();
  });
}

void Generator::load_constant_entry() {
  if (current_ == Opcode::kLdc) {
    movzx(ecx, byte[r13 + 1]);
  } else {
    load_u2(rcx);
  }
  mov(rbx, qword[rbp + rcx * sizeof(ConstantEntry)]);
}

void Generator::load_resolved_entry(uint32_t bit) {
  Label& resolved = new_label();
  load_constant_entry();
  if (bit != 0) {
    test_detail(bit);
    jump_if(Cc::kNoCarry, resolve_then(resolved));
  } else {
    test(ebx, ebx);
    jump_if(Cc::kZero, resolve_then(resolved));
  }
  bind(resolved);
}

void Generator::resolve() {
  call_with_frame(slow_paths::resolve);
  mov(rbx, rax);
}

Label& Generator::resolve_then(Label& resolved) {
  return defer([this, &resolved, top_slots = top_slots_] {
    resolve();
    if (top_slots != 0) mov(rax, qword[operand(top_slots)]);
    jump(resolved);
  });
}

void Generator::test_detail(uint32_t bit) { bt(rbx, static_cast<uint8_t>(32 + std::countr_zero(bit))); }

void Generator::load_target(Reg64 result) {
  movsxd(result, ebx);
  add(result, r12);
}

void Generator::load_named_class(Reg64 id) {
  mov(id, rbx);
  shr(id, 32);
  and_(id.cvt32(), ConstantEntry::kClassIdMask);
}

}  // namespace bromo::interpreter
