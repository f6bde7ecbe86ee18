// The crossings between generated code and C++.

#include <array>
#include <utility>
#include <vector>

#include "runtime/monitors.h"
#include "runtime/services.h"
#include "runtime/stack_walk.h"
#include "x64/entries.h"
#include "x64/frame_assembler.h"
#include "x64/kernels/kernels.h"
#include "x64/runtime_calls.h"

namespace bromo::x64 {
namespace {

class EntryStubs : FrameAssembler {
 public:
  void add_runtime_entry(Entry entry, const void* function) {
    begin(entry);
    jump_to_runtime(function);
  }

  void add_runtime_call_and_unwinding() {
    Label unwind;
    begin(Entry::kCallRuntime);
    lea(rdi, ptr[rsp + 8]);
    mov(qword[BROMO_THREAD(last_java_sp)], rdi);
    mov(rdi, r15);
    sub(rsp, 8);
    call(rax);
    add(rsp, 8);
    cmp(dword[BROMO_THREAD(pending_exception)], 0);
    jump_if(Cc::kNotEqual, unwind, Reach::kShort);
    ret();

    begin(Entry::kUnwindException);
    mov(dword[BROMO_THREAD(pending_exception)], eax);
    begin(Entry::kUnwind);
    bind(unwind);
    lea(rdi, ptr[rsp + 8]);
    sub(rsp, 8);
    call_leaf(find_catch_point);
    mov(rsp, rdx);
    jmp(rax);
  }

  void add_wake_contender() {
    constexpr int kXmmCount = 16;
    constexpr int kXmmSize = 16;
    const std::array saved{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
    begin(Entry::kWakeContender);
    push(rbp);
    mov(rbp, rsp);
    for (const Reg64& gpr : saved) push(gpr);
    mov(rdi, qword[rbp + 16]);
    sub(rsp, kXmmCount * kXmmSize);
    and_(rsp, -16);
    for (int i = 0; i < kXmmCount; ++i) movaps(xword[rsp + i * kXmmSize], Xmm(i));

    call_leaf(wake_contender);

    for (int i = 0; i < kXmmCount; ++i) movaps(Xmm(i), xword[rsp + i * kXmmSize]);
    for (size_t i = 0; i < saved.size(); ++i) mov(saved[i], qword[rbp - (i + 1) * 8]);
    leave();
    ret(8);
  }

  void publish() {
    const uint8_t* code = install(CodeKind::kStub, "runtime stubs");
    for (const auto& [entry, start] : starts_) set_entry(entry, code + start);
  }

 private:
  void begin(Entry entry) {
    align_to(16);
    starts_.emplace_back(entry, offset());
  }

  std::vector<std::pair<Entry, uint32_t>> starts_;
};

class CallStub : FrameAssembler {
 public:
  void generate() {
    const std::array saved{rbp, rbx, r12, r13, r14, r15};
    for (const Reg64& gpr : saved) push(gpr);
    mov(r15, rdi);
    mov(rbx, rsi);
    mov(rax, rdx);
    mov(r12, reinterpret_cast<uintptr_t>(address_base));
    push(qword[BROMO_THREAD(last_java_sp)]);  // The abi::EntryFrame.
    load_argument_registers(rax);
    call_method();

    const uint32_t returned = offset();
    pop(qword[BROMO_THREAD(last_java_sp)]);
    for (size_t i = saved.size(); i-- > 0;) pop(saved[i]);
    ret();

    const uint8_t* code = install(CodeKind::kEntry, "call stub");
    generated_code.call_java =
        reinterpret_cast<decltype(GeneratedCode::call_java)>(const_cast<uint8_t*>(code));
    generated_code.entry_frame_catch = code + returned;
  }
};

}  // namespace

void set_runtime_entry(Entry entry, const void* function) {
  EntryStubs stubs;
  stubs.add_runtime_entry(entry, function);
  stubs.publish();
}

void generate_stubs() {
  EntryStubs stubs;
  stubs.add_runtime_call_and_unwinding();
  stubs.add_wake_contender();
#define BROMO_ENTRY(name, function) \
  stubs.add_runtime_entry(Entry::k##name, reinterpret_cast<const void*>(runtime_calls::function));
  BROMO_RUNTIME_ENTRIES(BROMO_ENTRY)
#undef BROMO_ENTRY
  stubs.publish();

#define BROMO_ENTRY(name, function) \
  set_entry(Entry::k##name, reinterpret_cast<const void*>(kernels::function));
  BROMO_KERNEL_ENTRIES(BROMO_ENTRY)
#undef BROMO_ENTRY

  CallStub().generate();
}

}  // namespace bromo::x64
