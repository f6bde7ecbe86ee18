// The static constraints on code (JVMS 4.9.1).
#include "verifier/method_verifier.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/flow.h"
#include "classfile/names.h"

namespace bromo::verifier {
namespace {

using Tag = classfile::ConstantTag;

template <typename... Tags>
constexpr uint32_t tag_set(Tags... tags) {
  return ((1U << static_cast<unsigned>(tags)) | ...);
}

}  // namespace

MethodVerifier::MethodVerifier(const classfile::ClassFile& file, ClassHierarchy& hierarchy)
    : file_(file),
      hierarchy_(hierarchy),
      types_(hierarchy),
      constants_(file, types_),
      this_type_(constants_.class_type(file.this_class_index())),
      super_type_(file.super_class_index() != 0 ? constants_.class_type(file.super_class_index()) : kTop),
      protections_(file.constant_count()) {}

Status MethodVerifier::begin(const classfile::MethodInfo& method) {
  method_ = &method;
  code_ = method.code();
  work_ = 0;
  frame_.reset(code_.max_locals, code_.max_stack);
  enter_arguments();
  move_to(0);
  TRY(find_instructions());
  return check_handlers();
}

void MethodVerifier::enter_arguments() {
  size_t index = 0;
  if (!method_->flags.is_static()) {
    frame_.set_this_uninitialized(method_->name() == "<init>" && this_type_ != kObject);
    frame_.set_local(index++, frame_.is_this_uninitialized() ? kUninitializedThis : this_type_);
  }
  const ConstantTypes::Signature signature = constants_.signature(method_->descriptor_index);
  for (const Type type : signature.parameters) {
    if (!type.is_high()) frame_.set_local(index, type);
    ++index;
  }
  result_type_ = signature.result;
}

Status MethodVerifier::find_instructions() {
  const classfile::Bytes bytecode = code_.bytecode;
  starts_.assign(bytecode.size(), 0);
  uint8_t* const starts = starts_.data();
  for (uint32_t bci = 0; bci < bytecode.size();) {
    starts[bci] = 1;
    uint32_t length = classfile::kOpcodeInfo[bytecode[bci]].length;
    if (length == 0 || length > bytecode.size() - bci) {
      const std::optional<Instruction> instruction = Instruction::decode(bytecode, bci);
      if (!instruction) {
        move_to(bci);
        return report("Bad instruction", kBadBytecode);
      }
      length = instruction->length();
    }
    bci += length;
  }
  return {};
}

Status MethodVerifier::check_handlers() {
  if (classfile::guarded_bytes(code_) > classfile::kMaxGuardedBytes) return too_complex();
  for (const classfile::ExceptionHandler& entry : code_.handlers) {
    const uint32_t start = entry.start;
    const uint32_t end = entry.end;
    const uint32_t handler = entry.handler;
    if (!starts_instruction(start))
      return malformed(fmt::format("Illegal exception table start_pc {}", start));
    if (end != code_.bytecode.size() && !starts_instruction(end))
      return malformed(fmt::format("Illegal exception table end_pc {}", end));
    if (!starts_instruction(handler))
      return malformed(fmt::format("Illegal exception table handler_pc {}", handler));
    const bool is_throwable = TRY(is_assignable(caught_type(entry), kThrowable));
    if (!is_throwable) {
      move_to(handler);
      return reject(fmt::format("Type {} (constant pool {}) is not assignable to {}",
                                types_.describe(caught_type(entry)), uint16_t{entry.catch_type},
                                types_.describe(kThrowable)),
                    "Catch type is not a subclass of Throwable in exception handler {}", handler);
    }
  }
  return {};
}

Status MethodVerifier::check_operands(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kLdc:
    case Opcode::kLdcW:
    case Opcode::kLdc2W:
      return check_ldc_operand(instruction);
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch:
      return check_switch_operands(instruction);
    case Opcode::kGetstatic:
    case Opcode::kPutstatic:
    case Opcode::kGetfield:
    case Opcode::kPutfield: {
      const uint16_t index = instruction.constant_index();
      TRY(check_constant(index, tag_set(Tag::kFieldref)));
      if (!constants_.class_type(file_.first_operand(index)).is_array()) return {};
      return reject(kBadBytecode, "Expecting reference to class in class {} at constant pool index {}",
                    file_.name(), index);
    }
    case Opcode::kInvokevirtual:
    case Opcode::kInvokespecial:
    case Opcode::kInvokestatic:
    case Opcode::kInvokeinterface:
    case Opcode::kInvokedynamic:
      return check_invoke_operands(instruction);
    case Opcode::kNew:
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray:
      return check_allocation_operands(instruction);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof:
      return check_constant(instruction.constant_index(), tag_set(Tag::kClass));
    default:
      return instruction.info().local_use != classfile::LocalUse::kNone ? check_local_index(instruction)
                                                                        : Status{};
  }
}

Status MethodVerifier::check_local_index(const Instruction& instruction) {
  const uint32_t index = instruction.local_index();
  if (index + slot_count(instruction.info().local_type) <= code_.max_locals) return {};
  const bool is_store = instruction.info().local_use == classfile::LocalUse::kStore;
  return report(is_store ? "Local variable table overflow" : "Illegal local variable number",
                fmt::format("Local index {} is invalid", index));
}

Status MethodVerifier::check_constant(uint16_t index, uint32_t allowed_tags) {
  if ((tag_set(file_.tag(index)) & allowed_tags) != 0) return {};
  const bool is_in_pool = index != 0 && index < file_.constant_count();
  return reject(fmt::format("Constant pool index {} is invalid", index), "Illegal {} {} in class {}",
                is_in_pool ? "type at constant pool entry" : "constant pool index", index,
                classfile::external_class_name(file_.name()));
}

Status MethodVerifier::check_ldc_operand(const Instruction& instruction) {
  constexpr uint32_t kOldest = tag_set(Tag::kInteger, Tag::kFloat, Tag::kString);
  constexpr uint32_t kNarrow =
      kOldest | tag_set(Tag::kClass, Tag::kMethodHandle, Tag::kMethodType, Tag::kDynamic);
  constexpr uint32_t kWide = tag_set(Tag::kLong, Tag::kDouble, Tag::kDynamic);
  const uint16_t index = instruction.constant_index();
  const bool loads_wide = instruction.opcode() == Opcode::kLdc2W;
  const uint32_t narrow = file_.major_version() < 49 ? kOldest : kNarrow;
  TRY(check_constant(index, loads_wide ? kWide : narrow));
  if (is_wide(file_.loadable_type(index)) == loads_wide) return {};
  return report("Invalid constant pool load", fmt::format("Constant pool index {} is invalid", index));
}

Status MethodVerifier::check_invoke_operands(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const uint16_t index = instruction.constant_index();
  uint32_t tags = tag_set(Tag::kMethodref);
  if (opcode == Opcode::kInvokeinterface) {
    tags = tag_set(Tag::kInterfaceMethodref);
  } else if (opcode == Opcode::kInvokedynamic) {
    tags = tag_set(Tag::kInvokeDynamic);
  } else if (opcode != Opcode::kInvokevirtual && file_.major_version() >= 52) {
    tags |= tag_set(Tag::kInterfaceMethodref);
  }
  TRY(check_constant(index, tags));

  const uint16_t name_and_type = file_.second_operand(index);
  const std::string_view name = file_.utf8(file_.first_operand(name_and_type));
  if (name.starts_with('<') && (opcode != Opcode::kInvokespecial || name != "<init>"))
    return report("Illegal call to internal method", kBadBytecode);
  if (opcode == Opcode::kInvokeinterface) {
    const size_t slots = constants_.signature(file_.second_operand(name_and_type)).parameters.size() + 1;
    if (instruction.bytes()[3] != slots)
      return report("Inconsistent args count operand in invokeinterface", kBadBytecode);
    if (instruction.bytes()[4] != 0)
      return report("Fourth operand byte of invokeinterface must be zero", kBadBytecode);
  } else if (opcode == Opcode::kInvokedynamic && (instruction.bytes()[3] | instruction.bytes()[4]) != 0) {
    return report("Third and fourth operand bytes of invokedynamic must be zero", kBadBytecode);
  }
  return {};
}

Status MethodVerifier::check_allocation_operands(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kNewarray) {
    if (is_primitive(instruction.newarray_type())) return {};
    return report("Illegal newarray instruction", kBadBytecode);
  }
  TRY(check_constant(instruction.constant_index(), tag_set(Tag::kClass)));
  const unsigned dimensions = constants_.class_type(instruction.constant_index()).dimensions();
  if (opcode == Opcode::kNew && dimensions != 0) return report("Illegal new instruction", kBadBytecode);
  if (opcode == Opcode::kAnewarray && dimensions == classfile::kMaxArrayDimensions) {
    return report("Illegal anewarray instruction, array has more than 255 dimensions", kBadBytecode);
  }
  if (opcode == Opcode::kMultianewarray &&
      (instruction.dimensions() == 0 || instruction.dimensions() > dimensions)) {
    return reject(kBadBytecode, "Illegal dimension in multianewarray instruction: {}",
                  instruction.dimensions());
  }
  return {};
}

Status MethodVerifier::check_switch_operands(const Instruction& instruction) {
  const classfile::Bytes padding =
      instruction.bytes().subspan(1, classfile::Switch::operands_bci(bci_) - bci_ - 1);
  if (file_.major_version() < 51 &&
      std::any_of(padding.begin(), padding.end(), [](uint8_t byte) { return byte != 0; })) {
    return report("Nonzero padding byte in lookupswitch or tableswitch", kBadBytecode);
  }
  const classfile::Switch cases = instruction.as_switch();
  for (uint32_t i = 1; !cases.is_table() && i < cases.case_count(); ++i) {
    if (cases.key(i - 1) >= cases.key(i)) return report("Bad lookupswitch instruction", kBadBytecode);
  }
  return {};
}

}  // namespace bromo::verifier
