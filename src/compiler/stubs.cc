#include "compiler/stubs.h"

#include <cstddef>

#include "compiler/backend/compiler_entries.h"
#include "compiler/deoptimization.h"
#include "interpreter/interpreter.h"
#include "model/profile.h"
#include "x64/macro_assembler.h"

namespace bromo::compiler {
namespace {

using x64::Cc;
using x64::Label;
using x64::Reach;

class Stubs : public x64::MacroAssembler {
 public:
  const uint8_t* deoptimization() {
    sub(rsp, sizeof(SavedRegisters));
    for (int i = 0; i < index_of(Register::kXmm0); ++i) {
      mov(qword[rsp + i * sizeof(uint64_t)], Xbyak::Reg64(i));
      vmovq(qword[rsp + (index_of(Register::kXmm0) + i) * sizeof(uint64_t)], Xbyak::Xmm(i));
    }
    mov(rdi, r15);
    mov(rsi, rsp);
    lea(rdx, ptr[rsp + sizeof(SavedRegisters) + sizeof(void*)]);
    and_(rsp, -16);  // A method that calls nothing has no frame to align it.
    call_leaf(&deoptimize);

    mov(rsp, qword[rax + offsetof(Resumption, sp)]);
    mov(rdi, rsp);
    mov(rsi, qword[rax + offsetof(Resumption, frames)]);
    mov(rcx, qword[rax + offsetof(Resumption, word_count)]);
    rep();
    movsq();
    mov(rcx, qword[rax + offsetof(Resumption, pc)]);
    mov(rax, qword[rax + offsetof(Resumption, result)]);
    jmp(rcx);
    return install(CodeKind::kStub, "deoptimize");
  }

  // TypeProfile::record().
  const uint8_t* record_type() {
    const auto leave = [&] {
      pop(rcx);
      pop(rax);
      ret(2 * sizeof(void*));
    };
    push(rax);
    push(rcx);
    mov(rax, qword[rsp + 3 * sizeof(void*)]);
    mov(ecx, dword[rsp + 4 * sizeof(void*)]);
    for (size_t row = 0; row < TypeProfile::kRows; ++row) {
      const Xbyak::Address id = dword[r12 + rax + offsetof(TypeProfile, class_ids) + row * sizeof(uint32_t)];
      Label count;
      Label next_row;
      cmp(id, ecx);
      jump_if(Cc::kEqual, count, Reach::kShort);
      cmp(id, 0);
      jump_if(Cc::kNotEqual, next_row, Reach::kShort);
      mov(id, ecx);
      bind(count);
      inc(dword[r12 + rax + offsetof(TypeProfile, counts) + row * sizeof(uint32_t)]);
      leave();
      bind(next_row);
    }
    inc(dword[r12 + rax + offsetof(TypeProfile, other_count)]);
    leave();
    return install(CodeKind::kStub, "record type");
  }
};

}  // namespace

void generate_stubs() {
  x64::set_entry(entries::kInterpretCall, interpreter::resume_points().interpret_call);
  x64::set_entry(entries::kDeoptimize, Stubs().deoptimization());
  x64::set_entry(entries::kRecordType, Stubs().record_type());
}

}  // namespace bromo::compiler
