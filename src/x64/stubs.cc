// The crossings between generated code and C++.

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "heap/snapshot.h"
#include "model/library.h"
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
    begin(Entry::kWakeContender);
    call_keeping_registers(wake_contender, qword[rbp + 16]);
    ret(8);
  }

  void add_logging() {
    Label log;
    Label done;
    begin(Entry::kLogReference);
    bind(log);
    test(eax, eax);
    jump_if(Cc::kZero, done);
    push(rcx);
    push(rdx);
    mov(rcx, qword[BROMO_THREAD(mutator.log)]);
    mov(edx, dword[rcx + offsetof(gc::ReferenceLog, count)]);
    mov(dword[rcx + rdx * sizeof(Ref) + offsetof(gc::ReferenceLog, entries)], eax);
    inc(edx);
    mov(dword[rcx + offsetof(gc::ReferenceLog, count)], edx);
    cmp(edx, gc::ReferenceLog::kCapacity);
    pop(rdx);
    pop(rcx);
    jump_if(Cc::kBelow, done);
    call_keeping_registers(gc::flush_log, qword[BROMO_THREAD(mutator.log)]);
    bind(done);
    ret();

    Label other;
    begin(Entry::kLogIfReferent);
    push(rcx);
    push(rdx);
    mov(ecx, dword[rsp + 24]);
    test(ecx, ecx);
    jump_if(Cc::kZero, other, Reach::kShort);
    load_class(rdx, rcx);
    cmp(byte[class_field(rdx, offsetof(Class, kind))], static_cast<uint8_t>(ObjectKind::kReference));
    jump_if(Cc::kNotEqual, other, Reach::kShort);
    // The library's classes may not be loaded yet.
    mov(rdx, reinterpret_cast<uintptr_t>(&library::fields.reference_referent.offset));
    mov(edx, dword[rdx]);
    lea(rcx, ptr[object_field(rcx, 0)]);
    add(rcx, rdx);
    cmp(rcx, rax);
    jump_if(Cc::kNotEqual, other, Reach::kShort);
    mov(eax, dword[rax]);
    call_label(log);
    bind(other);
    pop(rdx);
    pop(rcx);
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

  // Calls C from anywhere, in a frame of its own, with rbp as its frame pointer.
  template <typename Function>
  void call_keeping_registers(Function* function, const Address& argument) {
    constexpr int kXmmCount = 16;
    constexpr int kXmmSize = 16;
    const std::array saved{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
    push(rbp);
    mov(rbp, rsp);
    for (const Reg64& gpr : saved) push(gpr);
    mov(rdi, argument);
    sub(rsp, kXmmCount * kXmmSize);
    and_(rsp, -16);
    for (int i = 0; i < kXmmCount; ++i) movaps(xword[rsp + i * kXmmSize], Xmm(i));

    call_leaf(function);

    for (int i = 0; i < kXmmCount; ++i) movaps(Xmm(i), xword[rsp + i * kXmmSize]);
    for (size_t i = 0; i < saved.size(); ++i) mov(saved[i], qword[rbp - (i + 1) * 8]);
    leave();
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
  if (gc::contract().logs_references()) stubs.add_logging();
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
