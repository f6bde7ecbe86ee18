#include "x64/method_stubs.h"

#include <array>

#include "model/library.h"
#include "x64/continuation_stubs.h"
#include "x64/frame_assembler.h"

namespace bromo::x64 {
namespace {

constexpr size_t kIntrinsicCount = static_cast<size_t>(HandleIntrinsic::kLinkToNative) + 1;

const void* wrap_native(Method& method) {
  const void* wrapper = continuation_stub(method);
  if (wrapper == nullptr) wrapper = native_wrapper(method);
  method.entry.store(wrapper, std::memory_order_release);
  return wrapper;
}

// None of these has a frame, so what they throw comes from their caller.
class MethodStubs : FrameAssembler {
 public:
  const void* abstract_method() {
    mov(esi, edi);
    mov(rdx, rbx);
    jump_to_entry(Entry::kThrowAbstractMethod);
    return install(CodeKind::kStub, "abstract method");
  }

  const void* unwrapped_native() {
    call_keeping_arguments(wrap_native);
    jmp(rax);
    return install(CodeKind::kStub, "unwrapped native method");
  }

  std::array<const void*, kIntrinsicCount> handle_intrinsics() {
    std::array<uint32_t, kIntrinsicCount> starts{};
    for (size_t i = 1; i < kIntrinsicCount; ++i) {
      align_to(16);
      starts[i] = offset();
      emit_intrinsic(static_cast<HandleIntrinsic>(i));
    }
    const uint8_t* code = install(CodeKind::kStub, "method handle intrinsics");
    std::array<const void*, kIntrinsicCount> entries{};
    for (size_t i = 1; i < kIntrinsicCount; ++i) entries[i] = code + starts[i];
    return entries;
  }

 private:
  void emit_intrinsic(HandleIntrinsic intrinsic) {
    if (intrinsic == HandleIntrinsic::kLinkToNative) {
      load_last_argument();
      return jmp(qword[object_field(rax, library::fields.native_entry_stub.offset)]);
    }
    if (intrinsic != HandleIntrinsic::kLinkToStatic) {
      test(edi, edi);
      jump_if(Cc::kZero, defer([this] { jump_to_entry(Entry::kThrowNullPointer); }));
    }

    if (intrinsic == HandleIntrinsic::kInvokeBasic) {
      mov(eax, dword[object_field(rdi, library::fields.method_handle_form.offset)]);
      mov(eax, dword[object_field(rax, library::fields.lambda_form_entry.offset)]);
    } else {
      load_last_argument();
    }
    mov(eax, dword[object_field(rax, library::fields.member_name_method.offset)]);
    movsxd(rbx, dword[object_field(rax, library::fields.resolved_method_target.offset)]);
    add(rbx, r12);

    if (intrinsic == HandleIntrinsic::kLinkToVirtual || intrinsic == HandleIntrinsic::kLinkToInterface) {
      load_class(rax, rdi);
      select_method(rax, r13, r14, defer([this] {
                      mov(esi, edi);
                      mov(edx, r13d);
                      jump_to_entry(Entry::kThrowMissingInterface);
                    }));
    }
    jump_to_method();
  }

  // The MemberName or NativeEntryPoint comes last, so the target's own arguments are in place already.
  void load_last_argument() {
    store_argument_registers(BROMO_THREAD(extra_arguments));
    movzx(eax, byte[rbx + offsetof(Method, argument_slots)]);
    mov(eax, dword[BROMO_THREAD(extra_arguments) + rax * kSlotSize - kSlotSize]);
  }
};

}  // namespace

const void* abstract_method_entry() {
  static const void* const entry = MethodStubs().abstract_method();
  return entry;
}

const void* unwrapped_native_entry() {
  static const void* const entry = MethodStubs().unwrapped_native();
  return entry;
}

const void* handle_intrinsic_entry(HandleIntrinsic intrinsic) {
  static const auto entries = MethodStubs().handle_intrinsics();
  return entries[static_cast<size_t>(intrinsic)];
}

}  // namespace bromo::x64
