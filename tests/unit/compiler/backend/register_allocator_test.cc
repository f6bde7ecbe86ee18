#include "compiler/backend/register_allocator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "compiler/backend/allocation_checker.h"
#include "compiler/backend/function_builder.h"

namespace bromo::compiler::lir {
namespace {

Function& allocated(Builder& builder) {
  allocate_registers(builder.link());
  return builder.function;
}

Operand operand(ValueId value, Role role, Register fixed = Register::kNone) {
  return {value, role, fixed, {}};
}

// Makes structured programs over a set of variables, which it puts into SSA form as it goes.
class RandomProgram {
 public:
  explicit RandomProgram(uint32_t seed) : random_(seed) {
    builder_.begin_block({});
    for (uint32_t count = 2 + below(30); count > 0; --count) {
      variables_.push_back(builder_.function.add_value(static_cast<Type>(below(5)), true));
    }
    for (size_t i = 0; i < variables_.size(); ++i) instruction(Safepoint::kNone);
    statements(3, 1, 0);
    builder_.add(inputs(3, Role::kUse));
  }
  Function& allocate() { return allocated(builder_); }

 private:
  uint32_t below(size_t limit) { return random_() % limit; }
  Type type_of(ValueId value) const { return builder_.function.values[value].type; }
  ValueId any_value() { return variables_[below(variables_.size())]; }

  std::vector<Operand> inputs(uint32_t count, Role role) {
    std::vector<Operand> operands;
    for (; count > 0; --count) operands.push_back(operand(any_value(), role));
    return operands;
  }

  Register unused_register(Type type, RegisterSet& used) {
    RegisterSet choices = (is_floating(type) ? kVectorRegisters : kGeneralRegisters) - used;
    for (uint32_t skip = below(4); skip > 0; --skip) ++choices;
    used.add(choices.first());
    return choices.first();
  }

  // Returns the variables as an exception would find them.
  std::vector<ValueId> instruction(Safepoint safepoint) {
    const bool is_call = safepoint == Safepoint::kCall;
    std::vector<Operand> operands = inputs(below(3) == 0 ? below(8) : 0, Role::kState);
    RegisterSet used;
    for (uint32_t count = below(is_call ? 7 : 4); count > 0; --count) {
      const ValueId value = any_value();
      const Role role = is_call ? Role::kFixedUse : static_cast<Role>(below(4));
      operands.push_back(operand(
          value, role, role == Role::kFixedUse ? unused_register(type_of(value), used) : Register::kNone));
    }
    for (uint32_t count = is_call ? 0 : below(3); count > 0; --count) {
      operands.push_back(operand(builder_.function.add_value(Type::kLong), Role::kTemp,
                                 below(4) == 0 ? unused_register(Type::kLong, used) : Register::kNone));
    }
    std::vector<ValueId> before = variables_;
    ValueId& variable = variables_[below(variables_.size())];
    variable = builder_.function.add_value(type_of(variable));
    const bool is_early = safepoint == Safepoint::kSlowPath || (!is_call && below(4) == 0);
    operands.push_back(
        operand(variable, is_early ? Role::kEarlyDef : Role::kDef,
                is_call || below(8) == 0 ? unused_register(type_of(variable), used) : Register::kNone));
    std::shuffle(operands.begin(), operands.end(), random_);
    builder_.add(operands, safepoint);
    return before;
  }

  void copy_variable() {
    const ValueId value = any_value();
    ValueId& variable = variables_[below(variables_.size())];
    if (type_of(variable) == type_of(value)) variable = value;
  }

  void branch(int depth, float frequency, uint16_t loop_depth) {
    const bool throws = below(4) == 0;
    const std::vector<ValueId> at_fork =
        throws ? instruction(below(2) == 0 ? Safepoint::kCall : Safepoint::kSlowPath) : variables_;
    builder_.add(inputs(throws ? 0 : 2, Role::kAnyUse));
    const BlockId fork = builder_.current();
    const float share = below(2) == 0 ? 0.5F : 0.999F;

    builder_.begin_block({fork}, frequency * share, loop_depth);
    statements(depth, frequency * share, loop_depth);
    builder_.add();
    const BlockId first = builder_.current();
    const std::vector<ValueId> after_first = std::exchange(variables_, at_fork);

    builder_.begin_block({fork}, frequency * (1 - share), loop_depth);
    builder_.function.blocks.back().is_landing_pad = throws;
    statements(depth, frequency * (1 - share), loop_depth);
    builder_.add();

    builder_.begin_block({first, builder_.current()}, frequency, loop_depth);
    for (size_t i = 0; i < variables_.size(); ++i) {
      if (variables_[i] == after_first[i]) continue;
      variables_[i] = builder_.phi(type_of(variables_[i]), {after_first[i], variables_[i]});
    }
  }

  void loop(int depth, float frequency, uint16_t loop_depth) {
    builder_.add();
    const BlockId header = builder_.begin_block({builder_.current()}, frequency * 10, loop_depth + 1);
    std::vector<std::pair<size_t, size_t>> back_inputs;
    for (size_t i = 0; i < variables_.size(); ++i) {
      if (below(2) == 0) continue;
      variables_[i] = builder_.phi(type_of(variables_[i]), {variables_[i], kNoValue});
      back_inputs.emplace_back(i, builder_.function.phi_inputs.size() - 1);
    }
    statements(depth, frequency * 10, loop_depth + 1);
    builder_.add(inputs(2, Role::kUse));
    const BlockId test = builder_.current();
    const std::vector<ValueId> at_exit = variables_;

    builder_.begin_block({test}, frequency * 9, loop_depth + 1);
    statements(depth, frequency * 9, loop_depth + 1);
    builder_.add();
    builder_.add_back_edge(header);
    for (const auto& [variable, input] : back_inputs)
      builder_.function.phi_inputs[input] = variables_[variable];

    builder_.begin_block({test}, frequency, loop_depth);
    variables_ = at_exit;
  }

  void statements(int depth, float frequency, uint16_t loop_depth) {
    for (uint32_t count = below(7); count > 0; --count) {
      switch (below(depth > 0 ? 12 : 9)) {
        case 0:
          instruction(Safepoint::kCall);
          break;
        case 1:
          instruction(Safepoint::kSlowPath);
          break;
        case 2:
        case 3:
          copy_variable();
          break;
        case 9:
        case 10:
          branch(depth - 1, frequency, loop_depth);
          break;
        case 11:
          loop(depth - 1, frequency, loop_depth);
          break;
        default:
          instruction(Safepoint::kNone);
      }
    }
  }

  std::mt19937 random_;
  Builder builder_;
  std::vector<ValueId> variables_;
};

int count_moves(const Function& function, BlockId block) {
  int count = 0;
  for (const Instruction& instruction : function.blocks[block].instructions.of(function.instructions)) {
    for (const Move& move : instruction.moves.of(function.moves)) count += move.from != move.to ? 1 : 0;
  }
  return count;
}

// for (i = start; ; i = f(i, object)) if (rare) call();
Function& build_loop_with_cold_call(Builder& builder) {
  builder.begin_block({});
  const ValueId start = builder.function.add_value(Type::kInt);
  const ValueId object = builder.function.add_value(Type::kRef);
  const ValueId next = builder.function.add_value(Type::kInt);
  builder.add({operand(start, Role::kDef), operand(object, Role::kDef)});
  builder.add();
  builder.begin_block({0}, 100, 1);
  const ValueId counter = builder.phi(Type::kInt, {start, next});
  builder.add({operand(counter, Role::kUse)});
  builder.begin_block({1}, 0.01F, 1);
  builder.add({}, Safepoint::kCall);
  builder.add();
  builder.begin_block({1}, 100, 1);
  builder.add();
  builder.begin_block({2, 3}, 100, 1);
  builder.add({operand(counter, Role::kUse), operand(object, Role::kUse), operand(next, Role::kDef)});
  builder.add();
  builder.add_back_edge(1);
  return allocated(builder);
}

TEST(RegisterAllocator, RandomProgramsKeepEveryValue) {
  for (uint32_t seed = 0; seed < 1500; ++seed) {
    ASSERT_EQ(find_allocation_fault(RandomProgram(seed).allocate()), "") << "seed " << seed;
  }
}

TEST(RegisterAllocator, ColdCallCostsTheHotPathNothing) {
  Builder builder;
  const Function& function = build_loop_with_cold_call(builder);
  EXPECT_EQ(find_allocation_fault(function), "");
  for (const BlockId hot : {0, 1, 3, 4}) EXPECT_EQ(count_moves(function, hot), 0) << "block " << hot;
  EXPECT_EQ(count_moves(function, 2), 4);
}

TEST(AllocationChecker, NoticesAMissingMove) {
  Builder builder;
  Function& function = build_loop_with_cold_call(builder);
  function.moves.back().from = function.moves.back().to;
  EXPECT_NE(find_allocation_fault(function), "");
}

TEST(AllocationChecker, NoticesAReferenceMissingFromAMap) {
  Builder builder;
  Function& function = build_loop_with_cold_call(builder);
  for (Instruction& instruction : function.instructions) instruction.reference_slots = {};
  EXPECT_NE(find_allocation_fault(function), "");
}

}  // namespace
}  // namespace bromo::compiler::lir
