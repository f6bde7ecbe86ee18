#include "interpreter/slow_paths.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "interpreter/tables.h"
#include "loading/resolution.h"
#include "model/method_body.h"
#include "model/object.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "x64/runtime_calls.h"

namespace bromo::interpreter::slow_paths {
namespace {

using x64::leave_pending;

uint32_t bci_of(const abi::InterpreterFrame& frame) {
  return static_cast<uint32_t>(frame.bcp - frame.body->bytecode);
}

classfile::Instruction instruction_of(const abi::InterpreterFrame& frame) {
  return {{frame.body->bytecode, frame.body->code.bytecode.size()}, bci_of(frame)};
}

std::span<abi::Slot> operands_of(abi::InterpreterFrame& frame) {
  return {frame.slots() + frame.body->local_count, frame.stack_depth};
}

void push(abi::InterpreterFrame& frame, abi::Slot value, unsigned slots) {
  frame.slots()[frame.body->local_count + frame.stack_depth] = value;
  frame.stack_depth += slots;
}

Result<Handle> allocate_multi_array(Thread& thread, abi::InterpreterFrame& frame) {
  const ConstantEntry entry = TRY(resolve_instruction(thread, *frame.body, bci_of(frame)));
  const std::span<const abi::Slot> operands = operands_of(frame).last(instruction_of(frame).dimensions());
  std::array<int32_t, UINT8_MAX> lengths;
  std::transform(operands.begin(), operands.end(), lengths.begin(),
                 [](abi::Slot operand) { return static_cast<int32_t>(operand); });
  return bromo::new_multi_array(thread, entry.named_class(), std::span(lengths).first(operands.size()));
}

// A catch class that fails to resolve throws its error in place of `exception`, from the handler that named
// it.
std::optional<uint32_t> find_handler(Thread& thread, MethodBody& body, uint32_t bci, Handle& exception) {
  const std::span<const classfile::ExceptionHandler> handlers = body.code.handlers;
  size_t failures = 0;
  for (size_t i = 0; i < handlers.size();) {
    const classfile::ExceptionHandler& handler = handlers[i++];
    if (!handler.covers(bci)) continue;
    if (handler.catch_type == 0) return handler.handler;

    Result<Class*> type = resolve_class(thread, *body.constants, handler.catch_type);
    if (type.ok()) {
      if (is_instance_of(*exception, *type.value())) return handler.handler;
      continue;
    }
    exception = take_exception(thread);
    if (++failures > handlers.size()) break;  // Such handlers cover each other.
    bci = handler.handler;
    i = 0;
  }
  return std::nullopt;
}

}  // namespace

ConstantEntry resolve(Thread& thread, abi::InterpreterFrame& frame) {
  const HandleScope scope(thread);
  return resolve_instruction(thread, *frame.body, bci_of(frame)).value_or({});
}

abi::Slot new_multi_array(Thread& thread, abi::InterpreterFrame& frame) {
  const HandleScope scope(thread);
  return x64::to_slot(allocate_multi_array(thread, frame));
}

// A method may release its locks in any order, but not those of its callers.
void monitor_exit(Thread& thread, abi::InterpreterFrame& frame, Ref object) {
  const HandleScope scope(thread);
  const bool is_own = std::any_of(thread.lock_stack + frame.lock_base, thread.lock_stack + thread.lock_top,
                                  [&](const abi::LockEntry& entry) { return entry.object == object; });
  if (!is_own) return throw_unbalanced_locks(thread);
  leave_pending(exit_monitor(thread, Handle(thread, object)));
}

void throw_unbalanced_locks(Thread& thread) {
  const HandleScope scope(thread);
  leave_pending(throw_new(thread, kIllegalMonitorStateException));
}

bool method_is_warm(Thread& thread, abi::InterpreterFrame& frame) {
  const HandleScope scope(thread);
  const std::atomic<const void*>& entry = frame.body->method->entry;
  const void* before = entry.load(std::memory_order_relaxed);
  tables().tiering.method_is_warm(thread, *frame.body);
  return entry.load(std::memory_order_relaxed) != before;
}

const void* loop_is_warm(Thread& thread, abi::InterpreterFrame& frame) {
  if (frame.stack_depth != 0) {
    frame.body->loop_count /= 2;
    return nullptr;
  }
  const HandleScope scope(thread);
  return tables().tiering.loop_is_warm(thread, *frame.body, bci_of(frame));
}

bool enter_handler(Thread& thread, abi::InterpreterFrame& frame) {
  MethodBody& body = *frame.body;
  if (!body.code.handlers.empty()) {
    const HandleScope scope(thread);
    Handle exception = take_exception(thread);
    if (const std::optional<uint32_t> handler = find_handler(thread, body, bci_of(frame), exception)) {
      frame.bcp = body.bytecode + *handler;
      push(frame, (*exception).bits(), 1);
      return true;
    }
    thread.pending_exception = *exception;
  }

  const uint32_t held = thread.lock_top - frame.lock_base;
  if (held != 0) release_locks(thread, frame.lock_base);
  if (held > (body.method->flags.is_synchronized() ? 1 : 0)) {
    thread.pending_exception = Ref();
    throw_unbalanced_locks(thread);
  }
  return false;
}

void complete_invoke(abi::InterpreterFrame& frame, abi::Slot result) {
  const classfile::Instruction invoke = instruction_of(frame);
  const classfile::MethodDescriptor descriptor(
      frame.body->constants->file->descriptor_of(invoke.constant_index()));
  push(frame, result, slot_count(descriptor.return_type()));
  frame.bcp += invoke.length();
}

}  // namespace bromo::interpreter::slow_paths
