#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "support/format.h"
#include "verifier/constant_types.h"
#include "verifier/frame.h"
#include "verifier/types.h"
#include "verifier/verifier.h"

namespace bromo::verifier {

using classfile::Instruction;
using classfile::Opcode;

struct Rejected {};  // The reason is in the MethodVerifier.
using Status = Result<void, Rejected>;

// The rules that type checking and type inference share: what makes code well formed, and what each
// instruction demands of a frame and does to it. Where control goes next is their business. One object serves
// all the methods of a class in turn.
class MethodVerifier {
 public:
  MethodVerifier(const classfile::ClassFile& file, ClassHierarchy& hierarchy);

  // Checks that the code is a sequence of instructions with sound handlers, and sets up the frame on entry.
  Status begin(const classfile::MethodInfo& method);

  // The checks that need no frame. apply() includes them.
  Status check_operands(const Instruction& instruction);

  // For any instruction but jsr and ret.
  Status apply(const Instruction& instruction);

  const classfile::ClassFile& file() const { return file_; }
  const classfile::Code& code() const { return code_; }
  TypeSystem& types() { return types_; }
  ConstantTypes& constants() { return constants_; }
  Frame& frame() { return frame_; }

  bool starts_instruction(uint32_t bci) const { return bci < code_.bytecode.size() && starts_[bci] != 0; }
  Type caught_type(const classfile::ExceptionHandler& handler) {
    return handler.catch_type != 0 ? constants_.class_type(handler.catch_type) : kThrowable;
  }

  // Whether a handler may see the frame as the last instruction left it, and not only as it found it.
  bool has_run_constructor() const { return has_run_constructor_; }

  // Sets the place that a rejection names.
  void move_to(uint32_t bci) {
    bci_ = bci;
    depth_before_ = frame_.depth();
    has_run_constructor_ = false;
  }

  Status push(Type type) {
    if (frame_.depth() + (type.is_wide() ? 2 : 1) > code_.max_stack) return overflow();
    frame_.push_slot(type);
    if (type.is_wide()) frame_.push_slot(type.high());
    return {};
  }

  Result<bool, Rejected> is_assignable(Type from, Type to) {
    Result<bool> answer = types_.is_assignable(from, to);
    if (!answer.ok()) return thrown();
    return answer.value();
  }

  // Counts slots copied or compared, so that a method built to take forever is refused in about a second.
  Status spend(size_t work) {
    work_ += work;
    if (work_ > kMaxWork) return too_complex();
    return {};
  }

  // The rejections are in report.cc.
  template <typename... Args>
  [[gnu::cold]] Rejected reject(std::string_view reason, fmt::format_string<Args...> summary,
                                Args... arguments) {
    return report(fmt::vformat(summary, fmt::make_format_args(arguments...)), reason);
  }
  [[gnu::cold]] Rejected report(std::string_view summary, std::string_view reason,
                                const FrameView* stack_map = nullptr, uint32_t stack_map_bci = 0);
  [[gnu::cold]] Rejected malformed(std::string_view summary);
  [[gnu::cold]] Rejected too_complex();
  [[gnu::cold]] std::string describe_slot(Type type, std::string_view frame, std::string_view part,
                                          size_t index) const;
  VerifyFailure& failure() { return failure_; }

  static constexpr std::string_view kBadBytecode = "Error exists in the bytecode";

 private:
  static constexpr size_t kMaxWork = size_t{1} << 30;

  // What is known of a field or method constant.
  enum class Protection : uint8_t { kUnknown, kUnrestricted, kRestricted };

  // method_verifier.cc
  Status find_instructions();
  Status check_handlers();
  void enter_arguments();
  Status check_local_index(const Instruction& instruction);
  Status check_constant(uint16_t index, uint32_t allowed_tags);
  Status check_ldc_operand(const Instruction& instruction);
  Status check_invoke_operands(const Instruction& instruction);
  Status check_allocation_operands(const Instruction& instruction);
  Status check_switch_operands(const Instruction& instruction);

  // instruction_rules.cc
  Status apply_fixed_effect(const classfile::OpcodeInfo& info);
  Status load(const Instruction& instruction);
  Status store(const Instruction& instruction);
  Status access_array(Opcode opcode);
  Status shuffle(const classfile::OpcodeInfo& info);
  Status return_value(Opcode opcode);
  Status apply_with_operands(const Instruction& instruction);
  Type loaded_type(uint16_t index);
  Status access_field(const Instruction& instruction);
  Status invoke(const Instruction& instruction);
  Status check_special_holder(uint16_t index, Type holder);
  Status construct(uint16_t index, Type holder);
  Status check_protected_access(uint16_t index, Type receiver);
  bool declares_field(const classfile::MemberRef& field) const;
  Result<Type, Rejected> pop_any_reference();
  Status pop_subtype(Type expected);
  Status pop_slot(Type expected) {
    if (frame_.depth() == 0 || frame_.peek() != expected) return pop_subtype(expected);
    frame_.drop(1);
    return {};
  }
  Status pop(Type expected) {
    if (expected.is_wide()) TRY(pop_slot(expected.high()));
    return pop_slot(expected);
  }

  // report.cc
  [[gnu::cold]] Rejected thrown();
  [[gnu::cold]] Rejected overflow();
  [[gnu::cold]] Rejected underflow();
  [[gnu::cold]] Rejected bad_operand(std::string_view summary, Type found, size_t slot,
                                     std::string_view expected);
  [[gnu::cold]] Rejected bad_local(uint32_t index, std::string_view expected);
  std::string describe_frame(const FrameView& frame, uint32_t bci) const;

  const classfile::ClassFile& file_;
  ClassHierarchy& hierarchy_;
  TypeSystem types_;
  ConstantTypes constants_;
  const Type this_type_;
  const Type super_type_;
  std::vector<Protection> protections_;
  VerifyFailure failure_;

  const classfile::MethodInfo* method_ = nullptr;
  classfile::Code code_;
  Type result_type_;
  std::vector<uint8_t> starts_;  // Not 0 where an instruction starts.
  Frame frame_;
  uint32_t bci_ = 0;
  size_t depth_before_ = 0;
  bool has_run_constructor_ = false;
  size_t work_ = 0;
};

}  // namespace bromo::verifier
