// Decoding, and the instructions that touch only the frame.
#include <array>
#include <bit>

#include "compiler/builder/method_builder.h"
#include "x64/entries.h"

namespace bromo::compiler {

using classfile::Control;
using classfile::Instruction;
using classfile::kOpcodeTypes;
using classfile::LocalUse;
using classfile::Opcode;

void MethodBuilder::build_instruction(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  if (instruction.info().local_use != LocalUse::kNone) return build_local_access(instruction);
  switch (instruction.info().control) {
    case Control::kBranch:
      return build_branch(instruction, false);
    case Control::kJump:
      return flow_to(instruction.target());
    case Control::kSwitch:
      return build_switch(instruction.as_switch());
    case Control::kReturn:
      return build_return();
    case Control::kThrow: {
      Node* exception = pop(Type::kRef);
      check_not_null(exception);
      return throw_from_here(exception);
    }
    default:
      break;
  }
  if (opcode == Opcode::kNop) return;
  if (opcode <= Opcode::kLdc2W) return build_constant(instruction);
  if (is_array_load(opcode)) return build_array_load(array_element_type(opcode));
  if (is_array_store(opcode)) return build_array_store(array_element_type(opcode));
  if (opcode <= Opcode::kSwap) return build_stack_shuffle(instruction.info());
  if (opcode <= Opcode::kLxor) return build_arithmetic(opcode);
  if (opcode <= Opcode::kI2s) return build_conversion(opcode);
  if (opcode <= Opcode::kDcmpg) return build_three_way_comparison(opcode);
  if (opcode <= Opcode::kPutfield) return build_field_access(instruction);
  if (is_invoke(opcode)) return build_invoke(instruction);
  switch (opcode) {
    case Opcode::kNew:
      return build_new(instruction);
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
      return build_new_array(instruction);
    case Opcode::kMultianewarray:
      return build_multi_array(instruction);
    case Opcode::kCheckcast:
      return build_checkcast(instruction);
    case Opcode::kInstanceof:
      return build_instanceof(instruction);
    default:
      break;
  }
  Node* object = pop(Type::kRef);
  if (opcode == Opcode::kMonitorexit) return unlock(object);
  check_not_null(object);
  if (opcode == Opcode::kMonitorenter) return lock(object, instruction.next_bci());
  BROMO_CHECK(opcode == Opcode::kArraylength);
  push(array_length(object));
}

void MethodBuilder::build_local_access(const Instruction& instruction) {
  Node*& local = values_[instruction.local_index()];
  LocalUse use = instruction.info().local_use;
  if (use == LocalUse::kStore) {
    local = pop(type_of(instruction.info().local_type));
    if (slot_count(local->type) == 2) values_[instruction.local_index() + 1] = nullptr;
  } else if (local == nullptr) {
    bail_out("it reads a local that has no value");
  } else if (use == LocalUse::kLoad) {
    push(local);
  } else {
    local = emit_.binary(Op::kAdd, local, instruction.increment());
  }
}

Node* MethodBuilder::constant(KnownValue value, Type type) {
  if (value.object != nullptr) return graph_.object_constant(value.object, value.object->klass);
  return graph_.constant(type, value.bits);
}

void MethodBuilder::build_constant(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kAconstNull) return push(graph_.null());
  if (opcode <= Opcode::kIconst5)
    return push(graph_.int_constant(static_cast<int>(opcode - Opcode::kIconstM1) - 1));
  if (opcode <= Opcode::kLconst1) return push(graph_.long_constant(opcode - Opcode::kLconst0));
  if (opcode <= Opcode::kFconst2) {
    return push(
        graph_.constant(Type::kFloat, std::bit_cast<int32_t>(static_cast<float>(opcode - Opcode::kFconst0))));
  }
  if (opcode <= Opcode::kDconst1) {
    return push(graph_.constant(Type::kDouble,
                                std::bit_cast<int64_t>(static_cast<double>(opcode - Opcode::kDconst0))));
  }
  if (opcode <= Opcode::kSipush) return push(graph_.int_constant(instruction.immediate()));
  std::optional<KnownValue> value = vm_.loadable_constant(body_, instruction.constant_index());
  if (!value) return leave_unresolved();
  push(constant(*value, type_of(body_.constants->file->loadable_type(instruction.constant_index()))));
}

void MethodBuilder::build_stack_shuffle(const classfile::OpcodeInfo& info) {
  std::array<Node*, 4> popped{};
  top_ -= info.popped_slots;
  std::copy_n(values_.begin() + top_, info.popped_slots, popped.begin());
  for (size_t i = 0; i < info.pushed_slots; ++i) values_[top_++] = popped[info.pushes[i] - '0'];
}

void MethodBuilder::build_arithmetic(Opcode opcode) {
  // First come families of four types, then families of int and long.
  static constexpr Op kOfFourTypes[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem, Op::kNeg};
  static constexpr Op kOfTwoTypes[] = {Op::kShl, Op::kShr, Op::kUnsignedShr, Op::kAnd, Op::kOr, Op::kXor};
  bool has_four = opcode < Opcode::kIshl;
  unsigned index = opcode - (has_four ? Opcode::kIadd : Opcode::kIshl);
  Op op = has_four ? kOfFourTypes[index / 4] : kOfTwoTypes[index / 2];
  Type type = type_of(kOpcodeTypes[index % (has_four ? 4 : 2)]);
  if (op == Op::kNeg) return push(emit_.add(op, type, {pop(type)}));

  Node* b = pop(is_between(opcode, Opcode::kIshl, Opcode::kLushr) ? Type::kInt : type);
  Node* a = pop(type);
  if (is_integral(type) && (op == Op::kDiv || op == Op::kRem)) {
    check({Condition::kNotEqual, b, graph_.constant(type, 0)}, TrapReason::kDivisionByZero,
          x64::Entry::kThrowDivisionByZero);
  }
  push(emit_.binary(op, a, b));
}

void MethodBuilder::build_conversion(Opcode opcode) {
  if (opcode >= Opcode::kI2b) {
    static constexpr Width kWidths[] = {Width::kInt8, Width::kUint16, Width::kInt16};
    return push(emit_.narrow(pop(Type::kInt), kWidths[opcode - Opcode::kI2b]));
  }
  // Each of the four types converts to the other three, in order.
  unsigned from = (opcode - Opcode::kI2l) / 3;
  unsigned to = (opcode - Opcode::kI2l) % 3;
  push(emit_.convert(pop(type_of(kOpcodeTypes[from])), type_of(kOpcodeTypes[to < from ? to : to + 1])));
}

// Facts::decide() knows this shape, and makes one comparison of it for the branch that follows.
void MethodBuilder::build_three_way_comparison(Opcode opcode) {
  Type type = opcode == Opcode::kLcmp ? Type::kLong : opcode <= Opcode::kFcmpg ? Type::kFloat : Type::kDouble;
  Node* b = pop(type);
  Node* a = pop(type);
  int unordered = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? -1 : 1;
  Node* rest =
      emit_.select({Condition::kEqual, a, b}, graph_.int_constant(0), graph_.int_constant(unordered));
  push(emit_.select({unordered < 0 ? Condition::kGreater : Condition::kLess, a, b},
                    graph_.int_constant(-unordered), rest));
}

Node* MethodBuilder::narrow_to(ValueType type, Node* value) {
  if (type != ValueType::kBoolean) return emit_.narrow(value, width_of(type));
  bool is_boolean_field = value->is(Op::kLoad) && value->access.width == width_of(type);
  return is_boolean_field ? value : emit_.binary(Op::kAnd, value, 1);
}

}  // namespace bromo::compiler
