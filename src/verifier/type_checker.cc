#include "verifier/type_checker.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace bromo::verifier {

using classfile::Control;

Status TypeChecker::check(const classfile::MethodInfo& method) {
  TRY(verifier_.begin(method));
  TRY(check_local_variable_table());
  TRY(stack_map_.decode(method.stack_map_table()));
  return check_instructions();
}

Status TypeChecker::check_local_variable_table() {
  for (const classfile::LocalVariable& variable : verifier_.code().local_variables) {
    const uint32_t start = variable.start;
    const uint32_t end = start + variable.length;
    if (!verifier_.starts_instruction(start))
      return verifier_.malformed(fmt::format("Illegal local variable table start_pc {}", start));
    if (end != verifier_.code().bytecode.size() && !verifier_.starts_instruction(end)) {
      return verifier_.malformed(fmt::format("Illegal local variable table length {}", end - start));
    }
  }
  return {};
}

Status TypeChecker::check_instructions() {
  const classfile::Bytes bytecode = verifier_.code().bytecode;
  Frame& frame = verifier_.frame();
  size_t next_frame = 0;
  uint32_t next_frame_bci = stack_map_.bci(0);
  bool falls_through = true;
  handlers_hold_until_ = 0;
  const auto note_new_locals = [this] {
    if (is_under_handler_) handlers_hold_until_ = 0;
  };

  for (const Instruction instruction : classfile::Instructions(bytecode)) {
    const uint32_t bci = instruction.bci();
    verifier_.move_to(bci);
    if (bci == next_frame_bci) {
      if (falls_through) TRY(check_edge_to_frame(Edge::kFallThrough, frame.view(), next_frame));
      const FrameView declared = stack_map_.frame(next_frame);
      TRY(verifier_.spend(declared.locals.size() + declared.stack.size()));
      frame.assign(declared);
      next_frame_bci = stack_map_.bci(++next_frame);
      verifier_.move_to(bci);
      note_new_locals();
    } else if (!falls_through) {
      return verifier_.report("Expecting a stack map frame", "Expected stackmap frame at this location.");
    }
    const bool was_this_uninitialized = frame.is_this_uninitialized();
    if (bci >= handlers_hold_until_) TRY(check_handlers(bci, was_this_uninitialized));

    const classfile::OpcodeInfo& info = instruction.info();
    if (info.control == Control::kJsr || info.control == Control::kRet) {
      return verifier_.reject(MethodVerifier::kBadBytecode, "Bad instruction: {:x}", bytecode[bci]);
    }
    TRY(verifier_.apply(instruction));
    if (info.local_use == classfile::LocalUse::kStore) note_new_locals();
    if (verifier_.has_run_constructor() && is_under_handler_) {
      TRY(check_handlers(bci, was_this_uninitialized));
      if (was_this_uninitialized) note_new_locals();
    }
    if (info.control != Control::kNext) TRY(check_targets(instruction));
    falls_through = instruction.falls_through();
  }
  if (!falls_through) return {};
  verifier_.move_to(static_cast<uint32_t>(bytecode.size()));
  return verifier_.report("Control flow falls through code end", MethodVerifier::kBadBytecode);
}

Status TypeChecker::check_targets(const Instruction& instruction) {
  Status status;
  instruction.for_each_target([&](uint32_t target) {
    if (status.ok()) status = check_edge(Edge::kBranch, verifier_.frame().view(), target);
  });
  return status;
}

Status TypeChecker::check_handlers(uint32_t bci, bool is_this_uninitialized) {
  handlers_hold_until_ = UINT32_MAX;
  is_under_handler_ = false;
  for (const classfile::ExceptionHandler& entry : verifier_.code().handlers) {
    if (bci >= entry.end) continue;
    handlers_hold_until_ =
        std::min<uint32_t>(handlers_hold_until_, bci < entry.start ? entry.start : entry.end);
    if (bci < entry.start) continue;
    is_under_handler_ = true;
    const Type caught = verifier_.caught_type(entry);
    TRY(check_edge(Edge::kException, {verifier_.frame().view().locals, {&caught, 1}, is_this_uninitialized},
                   entry.handler));
  }
  return verifier_.spend(verifier_.code().handlers.size());
}

Status TypeChecker::check_edge(Edge edge, const FrameView& from, uint32_t target) {
  const size_t index = stack_map_.find(target);
  if (index != stack_map_.size()) return check_edge_to_frame(edge, from, index);
  return verifier_.reject("Expected stackmap frame at this location.", "Expecting a stackmap frame at {} {}",
                          edge == Edge::kException ? "exception handler" : "branch target",
                          static_cast<int32_t>(target));
}

Status TypeChecker::check_edge_to_frame(Edge edge, const FrameView& from, size_t index) {
  const FrameView to = stack_map_.frame(index);
  const auto clash = [&](std::string_view part, size_t slot, Type found, Type declared) {
    return mismatch(edge, index,
                    fmt::format("Type {} is not assignable to {}",
                                verifier_.describe_slot(found, "current frame", part, slot),
                                verifier_.describe_slot(declared, "stack map", part, slot)));
  };
  if (from.stack.size() != to.stack.size())
    return mismatch(edge, index, "Current frame's stack size doesn't match stackmap.");
  for (size_t i = 0; i < to.locals.size(); ++i) {
    const bool fits = TRY(verifier_.is_assignable(from.local(i), to.locals[i]));
    if (!fits) return clash("locals", i, from.local(i), to.locals[i]);
  }
  for (size_t i = 0; i < to.stack.size(); ++i) {
    const bool fits = TRY(verifier_.is_assignable(from.stack[i], to.stack[i]));
    if (!fits) return clash("stack", i, from.stack[i], to.stack[i]);
  }
  if (from.is_this_uninitialized && !to.is_this_uninitialized) {
    return mismatch(edge, index, "Current frame's flags are not assignable to stack map frame's.");
  }
  return verifier_.spend(to.locals.size() + to.stack.size());
}

Rejected TypeChecker::mismatch(Edge edge, size_t index, std::string_view reason) {
  const uint32_t target = stack_map_.bci(index);
  std::string summary = "Instruction type does not match stack map";
  if (edge == Edge::kBranch)
    summary = fmt::format("Inconsistent stackmap frames at branch target {}", target);
  if (edge == Edge::kException)
    summary = fmt::format("Stack map does not match the one at exception handler {}", target);
  const FrameView declared = stack_map_.frame(index);
  return verifier_.report(summary, reason, &declared, target);
}

}  // namespace bromo::verifier
