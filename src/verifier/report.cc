// The text of a VerifyError, in the layout that Java programmers know.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "verifier/method_verifier.h"

namespace bromo::verifier {
namespace {

constexpr size_t kMaxListedTypes = 256;
constexpr size_t kBytesPerRow = 16;

std::string describe_bytecode(classfile::Bytes bytecode) {
  std::string text;
  for (size_t row = 0; row < bytecode.size(); row += kBytesPerRow) {
    text += fmt::format("    {:07x}:", row);
    for (size_t i = row; i < std::min(row + kBytesPerRow, bytecode.size()); ++i)
      text += fmt::format("{}{:02x}", i % 2 == 0 ? " " : "", bytecode[i]);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string MethodVerifier::describe_slot(Type type, std::string_view frame, std::string_view part,
                                          size_t index) const {
  return fmt::format("{} ({}, {}[{}])", types_.describe(type), frame, part, index);
}

std::string MethodVerifier::describe_frame(const FrameView& frame, uint32_t bci) const {
  const auto list = [this](std::span<const Type> slots) {
    std::string text;
    for (const Type type : slots.first(std::min(slots.size(), kMaxListedTypes)))
      text += (text.empty() ? " " : ", ") + types_.describe(type);
    return slots.size() > kMaxListedTypes ? text + ", ..." : text;
  };
  return fmt::format("    bci: @{}\n    flags: {{{} }}\n    locals: {{{} }}\n    stack: {{{} }}\n", bci,
                     frame.is_this_uninitialized ? " flagThisUninit" : "", list(frame.locals),
                     list(frame.stack));
}

Rejected MethodVerifier::report(std::string_view summary, std::string_view reason, const FrameView* stack_map,
                                uint32_t stack_map_bci) {
  const std::string_view instruction =
      bci_ < code_.bytecode.size() ? classfile::mnemonic(Opcode{code_.bytecode[bci_]}) : "<invalid>";
  std::string text =
      fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n  Reason:\n    {}\n", summary,
                  file_.name(), method_->name(), method_->descriptor(), bci_, instruction, reason);
  if (reason != kBadBytecode)
    text += "  Current Frame:\n" + describe_frame(frame_.view_with_depth(depth_before_), bci_);
  if (stack_map != nullptr) text += "  Stackmap Frame:\n" + describe_frame(*stack_map, stack_map_bci);
  failure_ = {VerifyFailure::Kind::kVerify, text + "  Bytecode:\n" + describe_bytecode(code_.bytecode)};
  return {};
}

Rejected MethodVerifier::malformed(std::string_view summary) {
  const std::string method =
      classfile::external_method_name(file_.name(), method_->name(), method_->descriptor());
  failure_ = {VerifyFailure::Kind::kClassFormat, fmt::format("{} in method '{}'", summary, method)};
  return {};
}

Rejected MethodVerifier::thrown() {
  failure_ = {};
  return {};
}

Rejected MethodVerifier::too_complex() {
  return report("Method is too complex to verify",
                "Its frames, types or handlers exceed the verifier's limits.");
}

Rejected MethodVerifier::overflow() { return report("Operand stack overflow", "Exceeded max stack size."); }

Rejected MethodVerifier::underflow() {
  return report("Operand stack underflow", "Attempt to pop empty stack.");
}

Rejected MethodVerifier::bad_operand(std::string_view summary, Type found, size_t slot,
                                     std::string_view expected) {
  return report(summary, fmt::format("Type {} is not assignable to {}",
                                     describe_slot(found, "current frame", "stack", slot), expected));
}

Rejected MethodVerifier::bad_local(uint32_t index, std::string_view expected) {
  return report("Bad local variable type",
                fmt::format("Type {} is not assignable to {}",
                            describe_slot(frame_.local(index), "current frame", "locals", index), expected));
}

}  // namespace bromo::verifier
