#include "x64/continuation_stubs.h"

#include <mutex>

#include "model/library.h"
#include "runtime/continuations.h"
#include "runtime/monitors.h"
#include "runtime/services.h"
#include "x64/frame_assembler.h"
#include "x64/runtime_calls.h"

namespace bromo::x64 {
namespace {

Pinned yield(Thread& thread) {
  const HandleScope scope(thread);
  return freeze(thread, TopFrame::kJava, []() -> Waiter* { return nullptr; }).value_or(Pinned::kNo);
}

void pin(Thread& thread) { leave_pending(pin_continuation(thread)); }
void unpin(Thread& thread) { leave_pending(unpin_continuation(thread)); }

size_t measure_frames(Thread& thread, Ref continuation) {
  return prepare_to_thaw(thread, continuation).value_or(0);
}

Pinned resume_frames(Thread& thread, Ref continuation) {
  leave_pending(thaw(thread, continuation));
  return Pinned::kNo;
}

void wait_on(Thread& thread, Ref object, int64_t timeout_millis) {
  const HandleScope scope(thread);
  leave_pending(wait_in_monitor(thread, Handle(thread, object), timeout_millis));
}

class ContinuationStubs : FrameAssembler {
 public:
  // A runtime call made by the method's caller, with the method's first argument.
  template <typename Function>
  const void* frameless(Function* function) {
    mov(esi, edi);
    jump_to_runtime(function);
    return install(CodeKind::kStub, "continuation method");
  }

  // Object.wait0(long).
  const void* object_wait() {
    push_native_frame();
    mov(esi, dword[slot(0)]);
    mov(rdx, qword[slot(1)]);
    call_runtime(wait_on);
    leave_frame();
    return install(CodeKind::kNative, "Object.wait");
  }

  // Continuation.enterSpecial(Continuation, boolean isContinue, boolean isVirtualThread).
  const void* enter(const Method& first_method) {
    Label resume;
    Label returned;
    push_native_frame();
    cmp(dword[slot(1)], 0);
    jump_if(Cc::kNotEqual, resume);
    mov(edi, dword[slot(0)]);
    xor_(esi, esi);
    mov(rbx, reinterpret_cast<uintptr_t>(&first_method));
    call_method();
    bind(returned);
    leave_frame();

    bind(resume);
    mov(esi, dword[slot(0)]);
    call_runtime(measure_frames);
    test(rax, rax);
    jump_if(Cc::kZero, returned);
    // The frames' first word is where the newest goes on, so it serves as this call's return address.
    mov(esi, dword[slot(0)]);
    sub(rsp, rax);
    jump_to_runtime(resume_frames);

    const uint32_t frozen = offset();
    mov(rsp, qword[rsp]);
    jump(returned);

    const uint8_t* code = install(CodeKind::kNative, "continuation entry");
    generated_code.continuation_return = code + returned.position();
    generated_code.leave_continuation = code + frozen;
    return code;
  }

 private:
  RegExp slot(unsigned index) const { return rsp + kFirstSlot + index * kSlotSize; }

  // No register has survived.
  void leave_frame() {
    mov(rbp, qword[BROMO_FRAME(body)]);
    pop_frame(rbp);
    ret();
  }
};

}  // namespace

const void* continuation_stub(const Method& method) {
  const std::string_view name = method.name();
  if (method.holder == library::classes.object && name == "wait0") return ContinuationStubs().object_wait();
  if (method.holder != library::classes.continuation) return nullptr;
  if (name == "doYield") return ContinuationStubs().frameless(yield);
  if (name == "pin") return ContinuationStubs().frameless(pin);
  if (name == "unpin") return ContinuationStubs().frameless(unpin);
  if (name == "isPinned0") return ContinuationStubs().frameless(pinned_within);
  if (name != "enterSpecial") return nullptr;
  // Walks know an entry by its return address, so there is only one.
  static const void* const kEnter =
      ContinuationStubs().enter(*method.holder->find_method("enter", "(Ljdk/internal/vm/Continuation;Z)V"));
  return kEnter;
}

}  // namespace bromo::x64
