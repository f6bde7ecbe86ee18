#include "compiler/ir/op.h"

namespace bromo::compiler {

unsigned outcomes_of(Condition condition) {
  constexpr unsigned kOfEvenMembers[] = {kIsEqual, kIsLess, kIsGreater, kIsLess, kIsGreater};
  auto index = static_cast<unsigned>(condition);
  return kOfEvenMembers[index / 2] ^ (index % 2 != 0 ? kIsLess | kIsEqual | kIsGreater : 0);
}

Condition negate(Condition condition, Type operands) {
  constexpr int kToUnsigned = static_cast<int>(Condition::kBelow) - static_cast<int>(Condition::kLess);
  int opposite = static_cast<int>(condition) ^ 1;
  if (is_floating(operands) && condition >= Condition::kLess) {
    opposite += condition >= Condition::kBelow ? -kToUnsigned : kToUnsigned;
  }
  return static_cast<Condition>(opposite);
}

Condition commute(Condition condition) {
  using enum Condition;
  constexpr Condition kCommuted[] = {kEqual,        kNotEqual, kGreater,    kLessEqual, kLess,
                                     kGreaterEqual, kAbove,    kBelowEqual, kBelow,     kAboveEqual};
  return kCommuted[static_cast<int>(condition)];
}

std::string_view name_of(Op op) {
#define BROMO_OP(name, effect) #name,
  static constexpr std::string_view kNames[] = {BROMO_OPS(BROMO_OP)};
#undef BROMO_OP
  return kNames[static_cast<int>(op)];
}

std::string_view name_of(Type type) {
  static constexpr std::string_view kNames[] = {"void", "int", "long", "float", "double", "ref"};
  return kNames[static_cast<int>(type)];
}

std::string_view name_of(Condition condition) {
  static constexpr std::string_view kNames[] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};
  return kNames[static_cast<int>(condition)];
}

}  // namespace bromo::compiler
