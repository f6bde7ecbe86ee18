#include "x64/foreign_stubs.h"

#include <algorithm>
#include <cerrno>
#include <optional>

#include "support/bits.h"
#include "x64/frame_assembler.h"

namespace bromo::x64 {
namespace {

using Kind = Storage::Kind;

const uint8_t* start_of(const CodeBlob* blob) { return blob != nullptr ? blob->begin() : nullptr; }

// The frame is a native wrapper's. Its last argument is the NativeEntryPoint, which keeps this code alive.
// Across the C call, r14 holds the function and then its result, and r13 the frame's sp.
class DowncallGenerator : FrameAssembler {
 public:
  explicit DowncallGenerator(const Downcall& call) : FrameAssembler(512), call_(call) {
    size_t slot = 0;
    for (const ForeignValue& value : call.arguments) {
      arguments_.push_back({value, r13 + kFirstSlot + slot * kSlotSize});
      slot += slot_count(value.type);
    }
  }

  const uint8_t* generate() {
    push_native_frame();
    mov(r13, rsp);
    load(r14, *placeholder(Storage::kTarget));
    call_native(r14, stack_bytes(), call_.is_critical ? abi::Activity::kRunning : abi::Activity::kSafe,
                [&](uint32_t /*frame_offset*/) {
                  for (const Argument& argument : arguments_) pass(argument);
                });
    save_results();
    capture_errno();
    if (!call_.is_critical) become_running();
    mov(rax, r14);
    return_from_native();
    return start_of(try_install(CodeKind::kNative, "downcall"));
  }

 private:
  struct Argument : ForeignValue {
    RegExp slot;
  };

  const Argument* placeholder(Storage::Placeholder which) const {
    const auto found = std::find_if(arguments_.begin(), arguments_.end(), [&](const Argument& argument) {
      return argument.storage.kind == Kind::kPlaceholder && argument.storage.index == which;
    });
    return found != arguments_.end() ? &*found : nullptr;
  }

  size_t stack_bytes() const {
    size_t bytes = 0;
    for (const Argument& argument : arguments_) {
      if (argument.storage.kind == Kind::kStack) bytes = std::max(bytes, argument.storage.index + kSlotSize);
    }
    return bytes;
  }

  void load(Reg64 result, const Argument& argument) {
    if (argument.type == ValueType::kInt) return movsxd(result, dword[argument.slot]);
    if (argument.type != ValueType::kReference) return mov(result, qword[argument.slot]);
    Label is_native;
    mov(result.cvt32(), dword[argument.slot]);
    test(result, result);
    jump_if(Cc::kZero, is_native, Reach::kShort);
    lea(result, ptr[object_field(result, 0)]);
    bind(is_native);
    add(result, qword[argument.slot + kSlotSize]);
  }

  void pass(const Argument& argument) {
    const auto [kind, index] = argument.storage;
    if (kind == Kind::kInteger) {
      load(Reg64(index), argument);
    } else if (kind == Kind::kVector) {
      movq(Xmm(index), qword[argument.slot]);
    } else if (kind == Kind::kStack) {
      load(r11, argument);
      mov(qword[rsp + index], r11);
    }
  }

  void save_results() {
    if (const Argument* buffer = placeholder(Storage::kReturnBuffer)) {
      load(r11, *buffer);
      size_t position = 0;
      for (const Storage result : call_.results) {
        const Address address = qword[r11 + position];
        result.kind == Kind::kVector ? movq(address, Xmm(result.index)) : mov(address, Reg64(result.index));
        position += result.buffer_size();
      }
    } else if (!call_.results.empty()) {
      const Storage result = call_.results.front();
      result.kind == Kind::kVector ? movq(r14, Xmm(result.index)) : mov(r14, Reg64(result.index));
    }
  }

  // It is all the state there is to capture on Linux. The call must spare the frame's pc, just below rsp.
  void capture_errno() {
    const Argument* state = placeholder(Storage::kCapturedState);
    if (state == nullptr) return;
    sub(rsp, 16);
    call_leaf(__errno_location);
    add(rsp, 16);
    mov(eax, dword[rax]);
    load(r11, *state);
    mov(dword[r11], eax);
  }

  const Downcall& call_;
  std::vector<Argument> arguments_;
};

class UpcallGenerator : Assembler {
 public:
  UpcallGenerator() : Assembler(256) {}

  const uint8_t* generate(UpcallHandler handler, const void* context) {
    constexpr uint32_t kFrameSize = align_up(sizeof(UpcallState), 16) + sizeof(void*);
    sub(rsp, kFrameSize);
    for (const Reg64& gpr : {rdi, rsi, rdx, rcx, r8, r9}) mov(integer(gpr), gpr);
    for (int i = 0; i < 8; ++i) movq(vector(i), Xmm(i));
    lea(rax, ptr[rsp + kFrameSize + sizeof(void*)]);
    mov(qword[rsp + offsetof(UpcallState, stack_arguments)], rax);

    mov(rdi, reinterpret_cast<uintptr_t>(context));
    mov(rsi, rsp);
    mov(rax, reinterpret_cast<uintptr_t>(handler));
    call(rax);

    for (const Reg64& gpr : {rax, rdx}) mov(gpr, integer(gpr));
    for (int i = 0; i < 2; ++i) movq(Xmm(i), vector(i));
    add(rsp, kFrameSize);
    ret();
    return start_of(try_install(CodeKind::kStub, "upcall"));
  }

 private:
  Address integer(Reg64 gpr) const {
    return qword[rsp + offsetof(UpcallState, integers) + gpr.getIdx() * sizeof(uint64_t)];
  }
  Address vector(int index) const {
    return qword[rsp + offsetof(UpcallState, vectors) + index * sizeof(uint64_t)];
  }
};

}  // namespace

const uint8_t* generate_downcall(const Downcall& call) { return DowncallGenerator(call).generate(); }

uint64_t& UpcallState::at(Storage storage) {
  if (storage.kind == Kind::kStack) return *reinterpret_cast<uint64_t*>(stack_arguments + storage.index);
  return storage.kind == Kind::kVector ? vectors[storage.index] : integers[storage.index];
}

const uint8_t* generate_upcall(UpcallHandler handler, const void* context) {
  return UpcallGenerator().generate(handler, context);
}

}  // namespace bromo::x64
