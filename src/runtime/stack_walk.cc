#include "runtime/stack_walk.h"

#include <algorithm>

#include "model/compiled_code.h"
#include "model/method_body.h"
#include "runtime/services.h"

namespace bromo {
namespace {

Frame frame_at(std::byte* sp) {
  Frame frame{sp, nullptr};
  frame.code = find_code(frame.pc());
  BROMO_CHECK(frame.code != nullptr && frame.code->kind != CodeKind::kStub);
  return frame;
}

}  // namespace

std::byte* Frame::caller_sp() const {
  const size_t size = code->kind == CodeKind::kCompiled
                          ? code->compiled->frame_size
                          : abi::InterpreterFrame::size_for(interpreted().body->slot_count);
  return sp + size + sizeof(void*);
}

void for_each_frame(Thread& thread, FunctionRef<bool(const Frame&)> visit) {
  for (std::byte* sp = thread.last_java_sp; sp != nullptr;) {
    const Frame frame = frame_at(sp);
    if (frame.code->kind == CodeKind::kEntry) {
      sp = reinterpret_cast<abi::EntryFrame*>(sp)->previous_java_sp;
    } else {
      if (!visit(frame)) return;
      sp = frame.caller_sp();
    }
  }
}

void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit) {
  uint32_t locks_below = thread.lock_top;
  const auto visit_one = [&](const Frame& frame, MethodBody& body, uint32_t bci, uint32_t lock_count) {
    lock_count = std::min(lock_count, locks_below);
    locks_below -= lock_count;
    return visit({body.method, &body, bci, frame, locks_below, lock_count});
  };
  for_each_frame(thread, [&](const Frame& frame) {
    if (frame.code->kind == CodeKind::kCompiled) {
      return frame.code->compiled->for_each_scope(frame.pc(), [&](const SourceScope& scope) {
        return visit_one(frame, *scope.body, scope.bci, scope.lock_count);
      });
    }
    const abi::InterpreterFrame& state = frame.interpreted();
    const auto bci =
        frame.code->kind == CodeKind::kNative ? 0 : static_cast<uint32_t>(state.bcp - state.body->bytecode);
    return visit_one(frame, *state.body, bci, locks_below - std::min(state.lock_base, locks_below));
  });
}

CatchPoint find_catch_point(std::byte* sp) {
  for (;;) {
    const Frame frame = frame_at(sp);
    if (frame.code->kind == CodeKind::kEntry) return {generated_code.entry_frame_catch, sp};
    if (frame.code->kind == CodeKind::kInterpreter) return {generated_code.interpreter_catch, sp};
    if (frame.code->kind == CodeKind::kCompiled) {
      if (const uint8_t* const target = frame.code->compiled->exception_target(frame.pc()))
        return {target, sp};
    }
    sp = frame.caller_sp();
  }
}

}  // namespace bromo
