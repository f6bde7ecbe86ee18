// A wrapper's frame is an interpreter's, with the arguments as its locals. So a reference argument needs no
// handle: its jobject is the address of its slot.

#include <array>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "classfile/descriptor.h"
#include "loading/native_linking.h"
#include "model/method_body.h"
#include "runtime/handle.h"
#include "x64/frame_assembler.h"
#include "x64/method_stubs.h"

namespace bromo::x64 {
namespace {

// All that a wrapper depends on.
struct Shape {
  bool is_static;
  bool is_synchronized;
  ValueType result;
  std::vector<ValueType> parameters;  // The receiver included.

  explicit Shape(const Method& method)
      : is_static(method.flags.is_static()),
        is_synchronized(method.flags.is_synchronized()),
        result(method.return_type) {
    if (!is_static) parameters.push_back(ValueType::kReference);
    for (const classfile::TypeDescriptor parameter : classfile::MethodDescriptor(method.descriptor())) {
      parameters.push_back(stack_type(parameter.type()));
    }
  }

  std::string key() const {
    std::string text{is_static ? 's' : '-', is_synchronized ? 'l' : '-', descriptor_letter(result)};
    for (const ValueType parameter : parameters) text += descriptor_letter(parameter);
    return text;
  }
};

const void* bind_function(Thread& thread, Method& method) {
  const HandleScope scope(thread);
  return bind_native_method(thread, method).value_or(nullptr);
}

// Across the C call, r13 holds the handle top to restore; r14 holds the function, and then its result.
class WrapperGenerator : FrameAssembler {
 public:
  explicit WrapperGenerator(const Shape& shape) : FrameAssembler(1024), shape_(shape) {}

  const void* generate() {
    push_native_frame();
    load_function();
    if (shape_.is_synchronized) lock_method(shape_.is_static, [this] { call_entry(Entry::kMonitorEnter); });
    mov(r13, qword[BROMO_THREAD(handle_top)]);

    call_native(r14, shape_.parameters.size() * kSlotSize, abi::Activity::kSafe,
                [this](uint32_t frame_offset) { pass_c_arguments(rsp + frame_offset + kFirstSlot); });
    save_result();
    become_running();

    mov(qword[BROMO_THREAD(handle_top)], r13);
    if (shape_.is_synchronized) unlock_top(rcx, rdx);
    load_result();
    return_from_native();
    return install(CodeKind::kNative, "native wrapper");
  }

 private:
  static constexpr size_t kXmmArgumentCount = 8;

  void load_function() {
    Label& bound = new_label();
    mov(r14, qword[rbp + offsetof(MethodBody, native_function)]);
    test(r14, r14);
    jump_if(Cc::kZero, defer([this, &bound] {
              mov(rsi, rbx);
              call_runtime(bind_function);
              mov(r14, rax);
              jump(bound);
            }));
    bind(bound);
  }

  void pass_c_arguments(RegExp slot) {
    const std::array gprs{rdi, rsi, rdx, rcx, r8, r9};
    size_t gprs_used = 0;
    size_t xmms_used = 0;
    size_t stack_used = 0;

    lea(gprs[gprs_used++], ptr[BROMO_THREAD(jni_functions)]);
    if (shape_.is_static) {
      mov(rax, qword[rbx + offsetof(Method, holder)]);
      mov(gprs[gprs_used++], qword[rax + offsetof(Class, mirror)]);
    }
    for (const ValueType type : shape_.parameters) {
      if (is_floating(type) && xmms_used < kXmmArgumentCount) {
        movq(Xmm(static_cast<int>(xmms_used++)), qword[slot]);
      } else if (!is_floating(type) && gprs_used < gprs.size()) {
        load_c_argument(gprs[gprs_used++], type, slot);
      } else {
        load_c_argument(rax, type, slot);
        mov(qword[rsp + stack_used++ * kSlotSize], rax);
      }
      slot = slot + slot_count(type) * kSlotSize;
    }
  }

  void load_c_argument(Reg64 result, ValueType type, const RegExp& slot) {
    if (type != ValueType::kReference) return mov(result, qword[slot]);
    lea(result, ptr[slot]);
    cmp(dword[slot], 0);
    cmove(result, qword[slot]);
  }

  // C defines only the bits of its own type.
  void save_result() {
    switch (shape_.result) {
      case ValueType::kBoolean:
        test(al, al);
        setne(al);
        return movzx(r14d, al);
      case ValueType::kByte:
        return movsx(r14d, al);
      case ValueType::kChar:
        return movzx(r14d, ax);
      case ValueType::kShort:
        return movsx(r14d, ax);
      case ValueType::kFloat:
      case ValueType::kDouble:
        return movq(r14, xmm0);
      default:
        return mov(r14, rax);
    }
  }

  // A jobject's slot has been given up by now, but nothing has run that could reuse it. A function that
  // has thrown may return anything.
  void load_result() {
    mov(rax, r14);
    if (shape_.result == ValueType::kReference) {
      Label is_null;
      test(rax, rax);
      jump_if(Cc::kZero, is_null, Reach::kShort);
      cmp(dword[BROMO_THREAD(pending_exception)], 0);
      jump_if(Cc::kNotEqual, is_null, Reach::kShort);
      mov(eax, dword[rax]);
      log_reference(rax);  // The slot may be weak.
      bind(is_null);
    }
  }

  const Shape& shape_;
};

struct Wrappers {
  std::mutex mutex;
  std::unordered_map<std::string, const void*> by_shape;
};

}  // namespace

const void* native_wrapper(const Method& method) {
  static auto* const wrappers = new Wrappers;
  const Shape shape(method);
  const std::lock_guard guard(wrappers->mutex);
  const void*& wrapper = wrappers->by_shape[shape.key()];
  if (wrapper == nullptr) wrapper = WrapperGenerator(shape).generate();
  return wrapper;
}

}  // namespace bromo::x64
