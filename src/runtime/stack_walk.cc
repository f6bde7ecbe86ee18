#include "runtime/stack_walk.h"

#include <algorithm>

#include "model/compiled_code.h"
#include "model/method_body.h"
#include "runtime/services.h"

namespace bromo {
namespace {

// Every exception pays for a walk, so its steps are inlined.
template <typename Visit>
[[gnu::flatten]] void walk(const StackRange& range, Visit visit) {
  for (std::byte* sp = range.top; sp != nullptr && sp != range.end;) {
    const Frame frame = Frame::at(sp);
    if (frame.code->kind == CodeKind::kEntry) {
      sp = reinterpret_cast<abi::EntryFrame*>(sp)->previous_java_sp;
    } else {
      if (!visit(frame)) return;
      sp = frame.caller_sp();
    }
  }
}

}  // namespace

Frame Frame::at(std::byte* sp) {
  Frame frame{sp, nullptr};
  frame.code = find_code(frame.pc());
  BROMO_CHECK(frame.code != nullptr && frame.code->kind != CodeKind::kStub);
  return frame;
}

bool Frame::enters_continuation() const { return pc() == generated_code.continuation_return; }

bool Frame::enters_virtual_thread() const {
  constexpr size_t kIsVirtualSlot = 2;
  return enters_continuation() && static_cast<int32_t>(interpreted().slots()[kIsVirtualSlot]) != 0;
}

std::byte* Frame::caller_sp() const {
  const size_t size = code->kind == CodeKind::kCompiled
                          ? code->compiled->frame_size
                          : abi::InterpreterFrame::size_for(interpreted().body->slot_count);
  return sp + size + sizeof(void*);
}

void for_each_frame(Thread& thread, FunctionRef<bool(const Frame&)> visit) {
  for_each_frame(StackRange::of(thread), visit);
}

void for_each_frame(const StackRange& range, FunctionRef<bool(const Frame&)> visit) { walk(range, visit); }

void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit) {
  for_each_activation(StackRange::of(thread), visit);
}

void for_each_activation(const StackRange& range, FunctionRef<bool(const Activation&)> visit) {
  auto locks_below = static_cast<uint32_t>(range.locks.size());
  const auto visit_one = [&](const Frame& frame, MethodBody& body, uint32_t bci, uint32_t lock_count) {
    lock_count = std::min(lock_count, locks_below);
    locks_below -= lock_count;
    return visit({body.method, &body, bci, frame, locks_below, lock_count});
  };
  walk(range, [&](const Frame& frame) {
    if (frame.code->kind == CodeKind::kCompiled) {
      const CompiledCode& code = *frame.code->compiled;
      int removed_locks = 0;  // Still to be taken off the counts of outer scopes.
      for (uint32_t index = code.call_site_at(frame.pc()).scope; index != CompiledCode::kNone;) {
        const CompiledCode::Scope& scope = code.scopes[index];
        const int held = scope.lock_count - removed_locks;
        removed_locks = std::max(-held, 0);
        if (!visit_one(frame, *at_displacement<MethodBody>(scope.body), scope.bci, std::max(held, 0)))
          return false;
        index = scope.caller;
      }
      return true;
    }
    if (frame.enters_virtual_thread()) return false;
    const abi::InterpreterFrame& state = frame.interpreted();
    const auto bci =
        frame.code->kind == CodeKind::kNative ? 0 : static_cast<uint32_t>(state.bcp - state.body->bytecode);
    return visit_one(frame, *state.body, bci, locks_below - std::min(state.lock_base, locks_below));
  });
}

CatchPoint find_catch_point(std::byte* sp) {
  for (;;) {
    const Frame frame = Frame::at(sp);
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
