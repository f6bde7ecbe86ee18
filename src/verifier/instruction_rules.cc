// What each instruction demands of the frame, and does to it (JVMS 4.10.1.9).
#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "verifier/method_verifier.h"

namespace bromo::verifier {
namespace {

using classfile::LocalUse;
using classfile::OpcodeInfo;
using Tag = classfile::ConstantTag;

constexpr std::string_view kBadOperand = "Bad type on operand stack";
constexpr std::string_view kAnyReference = "reference type";

// The numbers among the letters of the opcode table.
constexpr std::array<Type, 128> kTypeOfLetter = [] {
  std::array<Type, 128> types{};
  for (const char letter : {'I', 'J', 'F', 'D'}) types[letter] = Type::of(value_type_of(letter));
  return types;
}();

bool is_array_for(Type array, ValueType element) {
  if (array.is_null()) return true;
  if (element == ValueType::kReference) return array.is_array_of_references();
  return array == Type::array_of(element) ||
         (element == ValueType::kByte && array == Type::array_of(ValueType::kBoolean));
}

}  // namespace

Status MethodVerifier::apply(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  const Opcode opcode = instruction.opcode();
  if (info.local_use != LocalUse::kNone)
    return info.local_use == LocalUse::kStore ? store(instruction) : load(instruction);
  if (classfile::is_between(opcode, Opcode::kGetstatic, Opcode::kAnewarray))
    return apply_with_operands(instruction);
  if (classfile::is_between(opcode, Opcode::kPop, Opcode::kSwap)) return shuffle(info);
  if (classfile::is_array_load(opcode) || classfile::is_array_store(opcode)) return access_array(opcode);
  if (info.control == classfile::Control::kReturn) return return_value(opcode);
  switch (opcode) {
    case Opcode::kLdc:
    case Opcode::kLdcW:
    case Opcode::kLdc2W:
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch:
    case Opcode::kCheckcast:
    case Opcode::kInstanceof:
    case Opcode::kMultianewarray:
      return apply_with_operands(instruction);
    case Opcode::kAconstNull:
      return push(kNull);
    case Opcode::kAthrow:
      return pop_slot(kThrowable);
    case Opcode::kArraylength: {
      const Type array = TRY(pop_any_reference());
      if (array.is_null() || array.is_array()) return push(kInt);
      return bad_operand("Bad type on operand stack in arraylength", array, frame_.depth(), "array type");
    }
    default:
      return apply_fixed_effect(info);
  }
}

Status MethodVerifier::apply_fixed_effect(const OpcodeInfo& info) {
  for (size_t i = std::string_view(info.pops.data()).size(); i-- > 0;) {
    if (info.pops[i] == 'A') {
      TRY(pop_any_reference());
    } else {
      TRY(pop(kTypeOfLetter[info.pops[i]]));
    }
  }
  return info.pushed_slots != 0 ? push(kTypeOfLetter[info.pushes[0]]) : Status{};
}

Result<Type, Rejected> MethodVerifier::pop_any_reference() {
  if (frame_.depth() == 0) return underflow();
  const Type type = frame_.peek();
  if (!type.is_any_reference()) return bad_operand(kBadOperand, type, frame_.depth() - 1, kAnyReference);
  frame_.drop(1);
  return type;
}

Status MethodVerifier::pop_subtype(Type expected) {
  if (frame_.depth() == 0) return underflow();
  const bool fits = TRY(is_assignable(frame_.peek(), expected));
  if (!fits) return bad_operand(kBadOperand, frame_.peek(), frame_.depth() - 1, types_.describe(expected));
  frame_.drop(1);
  return {};
}

// Also serves iinc. The frame keeps the halves of a long or double together, so the first vouches for both.
Status MethodVerifier::load(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  const Type type = frame_.local(instruction.local_index());
  const bool wants_reference = info.local_type == ValueType::kReference;
  if (wants_reference ? !type.is_any_reference() : type != Type::of(info.local_type)) {
    TRY(check_local_index(instruction));
    return bad_local(instruction.local_index(),
                     wants_reference ? kAnyReference : types_.describe(Type::of(info.local_type)));
  }
  return info.local_use == LocalUse::kLoad ? push(type) : Status{};
}

Status MethodVerifier::store(const Instruction& instruction) {
  Type type = Type::of(instruction.info().local_type);
  if (type != kObject) {
    TRY(pop(type));
  } else if (frame_.depth() != 0 && frame_.peek().kind() == Type::Kind::kReturnAddress) {
    type = frame_.peek();
    frame_.drop(1);
  } else {
    type = TRY(pop_any_reference());
  }
  TRY(check_local_index(instruction));
  frame_.set_local(instruction.local_index(), type);
  return {};
}

// Whether a stored reference suits the array is checked when it runs.
Status MethodVerifier::access_array(Opcode opcode) {
  const ValueType element = classfile::array_element_type(opcode);
  const bool is_store = classfile::is_array_store(opcode);
  if (is_store) TRY(pop(Type::of(element)));
  TRY(pop_slot(kInt));
  const Type array = TRY(pop_any_reference());
  if (!is_array_for(array, element)) {
    const Type expected =
        element == ValueType::kReference ? Type::reference(Element::kObject, 1) : Type::array_of(element);
    return bad_operand(fmt::format("{} in {}", kBadOperand, classfile::mnemonic(opcode)), array,
                       frame_.depth(), types_.describe(expected));
  }
  if (is_store) return {};
  if (element != ValueType::kReference) return push(Type::of(element));
  return push(array.is_null() ? kNull : array.component());
}

// pop, dup and swap cut the stack under their operands and under the part that they move to the bottom.
// Neither cut may split a long or double.
Status MethodVerifier::shuffle(const OpcodeInfo& info) {
  if (frame_.depth() < info.popped_slots) return underflow();
  const size_t base = frame_.depth() - info.popped_slots;
  const size_t moved = info.pushed_slots != 0 ? info.pushes[0] - '0' : 0;
  std::array<Type, 4> operands;
  for (size_t i = 0; i < info.popped_slots; ++i) {
    operands[i] = frame_.peek(info.popped_slots - 1 - i);
    if (operands[i].is_top() || (operands[i].is_high() && (i == 0 || i == moved))) {
      return bad_operand(kBadOperand, operands[i], base + i, "category1 type");
    }
  }
  if (base + info.pushed_slots > code_.max_stack) return overflow();
  frame_.drop(info.popped_slots);
  for (size_t i = 0; i < info.pushed_slots; ++i) frame_.push_slot(operands[info.pushes[i] - '0']);
  return {};
}

Status MethodVerifier::return_value(Opcode opcode) {
  if (opcode == Opcode::kReturn) {
    if (!result_type_.is_top()) return report("Method expects a return value", kBadBytecode);
    // A stack map may set the flag in any method, but it only binds constructors.
    if (frame_.is_this_uninitialized() && method_->name() == "<init>") {
      return report("Constructor must call super() or this() before return", kBadBytecode);
    }
    return {};
  }
  Type value = Type::of(classfile::kOpcodeTypes[opcode - Opcode::kIreturn]);
  if (opcode == Opcode::kAreturn) {
    value = TRY(pop_any_reference());
  } else {
    TRY(pop(value));
  }
  if (result_type_.is_top()) return report("Method does not expect a return value", kBadBytecode);
  const bool fits = TRY(is_assignable(value, result_type_));
  if (fits) return {};
  return bad_operand("Bad return type", value, frame_.depth(),
                     types_.describe(result_type_) + " (from method signature)");
}

Status MethodVerifier::apply_with_operands(const Instruction& instruction) {
  TRY(check_operands(instruction));
  const Opcode opcode = instruction.opcode();
  if (classfile::is_invoke(opcode)) return invoke(instruction);
  if (classfile::is_between(opcode, Opcode::kGetstatic, Opcode::kPutfield)) return access_field(instruction);
  const auto named_class = [&] { return constants_.class_type(instruction.constant_index()); };
  switch (opcode) {
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch:
      return pop_slot(kInt);
    case Opcode::kNew:
      return push(Type(Type::Kind::kUninitialized, instruction.bci()));
    case Opcode::kNewarray:
      TRY(pop_slot(kInt));
      return push(Type::array_of(instruction.newarray_type()));
    case Opcode::kAnewarray:
      TRY(pop_slot(kInt));
      return push(Type::reference(named_class().element(), named_class().dimensions() + 1));
    case Opcode::kMultianewarray:
      for (unsigned i = 0; i < instruction.dimensions(); ++i) TRY(pop_slot(kInt));
      return push(named_class());
    case Opcode::kCheckcast:
    case Opcode::kInstanceof:
      TRY(pop_slot(kObject));
      return push(opcode == Opcode::kCheckcast ? named_class() : kInt);
    default:
      return push(loaded_type(instruction.constant_index()));
  }
}

Type MethodVerifier::loaded_type(uint16_t index) {
  switch (file_.tag(index)) {
    case Tag::kString:
      return kString;
    case Tag::kClass:
      return types_.of_class("java/lang/Class");
    case Tag::kMethodHandle:
      return types_.of_class("java/lang/invoke/MethodHandle");
    case Tag::kMethodType:
      return types_.of_class("java/lang/invoke/MethodType");
    case Tag::kDynamic:
      return constants_.field_type(file_.second_operand(file_.second_operand(index)));
    default:
      return Type::of(file_.loadable_type(index));
  }
}

Status MethodVerifier::access_field(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const uint16_t index = instruction.constant_index();
  const Type value = constants_.field_type(file_.second_operand(file_.second_operand(index)));
  if (opcode == Opcode::kGetstatic) return push(value);
  if (opcode != Opcode::kGetfield) TRY(pop(value));
  if (opcode == Opcode::kPutstatic) return {};

  if (frame_.depth() == 0) return underflow();
  const Type holder = constants_.class_type(file_.first_operand(index));
  const Type receiver = frame_.peek();
  // A constructor may set its class's own fields before it calls super().
  if (receiver == kUninitializedThis && opcode == Opcode::kPutfield && holder == this_type_ &&
      declares_field(file_.member_ref(index))) {
    frame_.drop(1);
    return {};
  }
  TRY(pop_slot(holder));
  TRY(check_protected_access(index, receiver));
  return opcode == Opcode::kGetfield ? push(value) : Status{};
}

bool MethodVerifier::declares_field(const classfile::MemberRef& field) const {
  const uint32_t hash = classfile::member_hash(field.name, field.descriptor);
  return std::any_of(file_.fields().begin(), file_.fields().end(), [&](const classfile::FieldInfo& own) {
    return own.hash == hash && own.name() == field.name && own.descriptor() == field.descriptor;
  });
}

Status MethodVerifier::invoke(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const uint16_t index = instruction.constant_index();
  const uint16_t name_and_type = file_.second_operand(index);
  const ConstantTypes::Signature signature = constants_.signature(file_.second_operand(name_and_type));
  const bool has_receiver = classfile::invoke_has_receiver(opcode);
  const Type holder = has_receiver ? constants_.class_type(file_.first_operand(index)) : kTop;
  const bool is_special = opcode == Opcode::kInvokespecial;
  const bool is_constructor = is_special && file_.utf8(file_.first_operand(name_and_type)).starts_with('<');
  if (is_special && !is_constructor) TRY(check_special_holder(index, holder));

  for (size_t i = signature.parameters.size(); i-- > 0;) TRY(pop_slot(signature.parameters[i]));
  if (is_constructor) {
    if (!signature.result.is_top()) return report("Return type must be void in <init> method", kBadBytecode);
    return construct(index, holder);
  }
  if (has_receiver) {
    if (frame_.depth() == 0) return underflow();
    const Type receiver = frame_.peek();
    TRY(pop_slot(is_special ? this_type_ : holder));
    if (opcode == Opcode::kInvokevirtual) TRY(check_protected_access(index, receiver));
  }
  return signature.result.is_top() ? Status{} : push(signature.result);
}

Status MethodVerifier::check_special_holder(uint16_t index, Type holder) {
  const auto is_holder = [&](uint16_t interface) { return constants_.class_type(interface) == holder; };
  if (holder == this_type_ || holder == super_type_ ||
      std::any_of(file_.interfaces().begin(), file_.interfaces().end(), is_holder))
    return {};
  const bool is_supertype = TRY(is_assignable(this_type_, holder));
  if (!is_supertype)
    return report("Bad invokespecial instruction: current class isn't assignable to reference class.",
                  kBadBytecode);
  if (file_.tag(index) != Tag::kInterfaceMethodref) return {};
  return report("Bad invokespecial instruction: interface method reference is in an indirect superinterface.",
                kBadBytecode);
}

Status MethodVerifier::construct(uint16_t index, Type holder) {
  const Type object = TRY(pop_any_reference());
  if (object == kUninitializedThis) {
    if (holder != this_type_ && holder != super_type_) {
      return report("Bad <init> method call",
                    fmt::format("Type {} is not assignable to {}", types_.describe(holder),
                                types_.describe(this_type_)));
    }
    frame_.replace_everywhere(object, this_type_);
    frame_.set_this_uninitialized(false);
  } else if (object.kind() == Type::Kind::kUninitialized) {
    // A stack map may name a `new` that has not been checked yet.
    const uint16_t allocated = Instruction(code_.bytecode, object.payload()).constant_index();
    TRY(check_constant(allocated, 1U << static_cast<unsigned>(Tag::kClass)));
    if (constants_.class_type(allocated) != holder) {
      return report("Call to wrong <init> method",
                    fmt::format("Type {} is not assignable to {}", types_.describe(holder),
                                types_.describe(constants_.class_type(allocated))));
    }
    TRY(check_protected_access(index, holder));
    frame_.replace_everywhere(object, holder);
  } else {
    return bad_operand("Bad operand type when invoking <init>", object, frame_.depth(),
                       "an uninitialized type");
  }
  has_run_constructor_ = true;
  return spend(frame_.view().locals.size() + frame_.depth());
}

// A protected member from another package may only be used on this class's own kind (JVMS 4.10.1.8).
Status MethodVerifier::check_protected_access(uint16_t index, Type receiver) {
  Protection& protection = protections_[index];
  if (receiver == this_type_ || protection == Protection::kUnrestricted) return {};
  const classfile::MemberRef member = file_.member_ref(index);
  if (protection == Protection::kUnknown) {
    protection = Protection::kUnrestricted;
    if (member.class_name.starts_with('[') || !hierarchy_.has_superclass_named(member.class_name)) return {};
    Result<bool> is_restricted =
        hierarchy_.is_protected_in_other_package(member.class_name, member.name, member.descriptor);
    if (!is_restricted.ok()) return thrown();
    if (!is_restricted.value()) return {};
    protection = Protection::kRestricted;
  }
  if (receiver.is_array() && member.name == "clone") return {};  // Arrays make it public.
  if (receiver != kObject) {  // Which would pass for this class if that is an interface.
    const bool fits = TRY(is_assignable(receiver, this_type_));
    if (fits) return {};
  }
  const std::string_view instruction = classfile::mnemonic(Opcode{code_.bytecode[bci_]});
  return bad_operand(member.name == "<init>" ? "Bad access to protected <init> method"
                                             : fmt::format("Bad access to protected data in {}", instruction),
                     receiver, frame_.depth(), types_.describe(this_type_));
}

}  // namespace bromo::verifier
