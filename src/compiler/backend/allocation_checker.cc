// Runs the allocated code on symbols instead of numbers, sharing nothing with the allocator.
//
// The state is a set of facts, each saying that a location holds a value. Moves copy facts, writes and calls
// destroy them, and a merge keeps those true on every edge. A safepoint moves every object, so it destroys
// each reference that its map does not name. The allocation is right if every input finds its fact.

#include "compiler/backend/allocation_checker.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "support/format.h"

namespace bromo::compiler::lir {
namespace {

struct Fact {
  Location location;
  ValueId value;
  bool operator==(const Fact&) const = default;
};
using Facts = std::vector<Fact>;

bool holds(const Facts& facts, Fact fact) {
  return std::find(facts.begin(), facts.end(), fact) != facts.end();
}

class Checker {
 public:
  explicit Checker(const Function& function) : function_(function), entries_(function.blocks.size()) {}

  std::string run() {
    entries_[0].emplace();
    // Facts only ever vanish, so a fault seen on the way to the fixed point is a real one.
    while (changed_ && fault_.empty()) {
      changed_ = false;
      for (BlockId block = 0; block < function_.blocks.size(); ++block) run_block(block);
    }
    return fault_;
  }

 private:
  void expect(bool condition, const char* what, ValueId value) {
    if (!condition && fault_.empty())
      fault_ = fmt::format("instruction {}: {} {}", instruction_, what, value);
  }

  void forget(Location location) {
    std::erase_if(facts_, [&](Fact fact) { return fact.location == location; });
  }
  void forget_registers() {
    std::erase_if(facts_, [](Fact fact) { return fact.location.is_register(); });
  }

  void apply(const Move& move) {
    if (move.from == move.to) return;
    if (move.is_swap) {
      for (Fact& fact : facts_) {
        if (fact.location == move.from || fact.location == move.to) {
          fact.location = fact.location == move.from ? move.to : move.from;
        }
      }
      return;
    }
    forget(move.to);
    if (move.from.is_constant()) facts_.push_back({move.to, move.value});
    for (size_t i = facts_.size(); i-- > 0;) {
      if (facts_[i].location == move.from) facts_.push_back({move.to, facts_[i].value});
    }
  }

  void check_input(const Operand& operand) {
    const Location location = operand.location;
    const bool found = location.is_constant() ? function_.values[operand.value].is_constant
                                              : holds(facts_, {location, operand.value});
    expect(found, "lost value", operand.value);
  }

  void check_constraint(const Operand& operand) {
    const Location location = operand.location;
    if (operand.fixed != Register::kNone) {
      expect(location == operand.fixed, "wrong register for value", operand.value);
      return;
    }
    const RegisterSet bank =
        is_floating(function_.values[operand.value].type) ? kVectorRegisters : kGeneralRegisters;
    const bool is_met = location.is_register() ? bank.has(location.reg())
                                               : operand.role == Role::kState ||
                                                     (operand.role == Role::kAnyUse && location.is_slot());
    expect(is_met, "wrong kind of location for value", operand.value);
  }

  void collect_garbage(const Instruction& instruction) {
    forget_registers();
    const auto map = instruction.reference_slots.of(function_.reference_slots);
    const auto is_reference = [&](Fact fact) { return function_.values[fact.value].type == Type::kRef; };
    for (const uint32_t slot : map) {
      const bool is_valid = std::any_of(facts_.begin(), facts_.end(), [&](Fact fact) {
        return fact.location == Location::slot(slot) && is_reference(fact);
      });
      expect(is_valid && std::count(map.begin(), map.end(), slot) == 1, "bad reference in slot", slot);
    }
    std::erase_if(facts_, [&](Fact fact) {
      return is_reference(fact) && std::find(map.begin(), map.end(), fact.location.index()) == map.end();
    });
  }

  void run_safepoint(const Instruction& instruction) {
    const Facts fast_path = facts_;
    const auto saved_registers = instruction.saved.of(function_.saved);
    for (const SavedRegister& saved : saved_registers) {
      if (saved.store) apply({saved.value, saved.reg, saved.slot});
    }
    collect_garbage(instruction);
    for (const Operand& operand : instruction.operands.of(function_.operands)) {
      if (operand.role == Role::kState) check_input(operand);
    }
    when_thrown_ = facts_;
    if (instruction.safepoint == Safepoint::kCall) return;
    for (const SavedRegister& saved : saved_registers) {
      if (saved.reload) apply({saved.value, saved.slot, saved.reg});
    }
    std::erase_if(facts_, [&](Fact fact) { return !holds(fast_path, fact); });
  }

  void run_instruction(const Instruction& instruction) {
    for (const Move& move : instruction.moves.of(function_.moves)) apply(move);
    const auto operands = instruction.operands.of(function_.operands);
    for (const Operand& operand : operands) {
      check_constraint(operand);
      if (operand.role == Role::kFixedUse) check_input(operand);
    }
    for (const Operand& operand : operands) {
      if (operand.role == Role::kFixedUse || operand.role == Role::kTemp || operand.role == Role::kEarlyDef) {
        forget(operand.location);
      }
    }
    for (const Register reg : instruction.destroyed) forget(reg);
    for (const Operand& operand : operands) {
      const bool is_checked_later = operand.role == Role::kState && instruction.safepoint != Safepoint::kNone;
      if (operand.is_input() && operand.role != Role::kFixedUse && !is_checked_later) check_input(operand);
      for (const Operand& other : operands) {
        const bool must_differ = !other.is_input() && (!operand.is_input() || operand.role == Role::kLateUse);
        expect(&other == &operand || !must_differ || other.location != operand.location,
               "shared register for value", operand.value);
      }
    }
    if (instruction.safepoint != Safepoint::kNone) run_safepoint(instruction);
    for (const Operand& operand : operands) {
      if (!operand.is_result()) continue;
      forget(operand.location);
      std::erase_if(facts_, [&](Fact fact) { return fact.value == operand.value; });
      facts_.push_back({operand.location, operand.value});
    }
  }

  void flow(BlockId from, BlockId to) {
    const Facts& exit = function_.blocks[to].is_landing_pad ? when_thrown_ : facts_;
    Facts facts = exit;
    for (const Phi& phi : function_.blocks[to].phis.of(function_.phis)) {
      const ValueId input = function_.input_from(phi, to, from);
      std::erase_if(facts, [&](Fact fact) { return fact.value == phi.value; });
      for (const Fact fact : exit) {
        if (fact.value == input) facts.push_back({fact.location, phi.value});
      }
    }
    std::optional<Facts>& entry = entries_[to];
    if (entry) {
      changed_ |= std::erase_if(*entry, [&](Fact fact) { return !holds(facts, fact); }) != 0;
    } else {
      entry = std::move(facts);
    }
  }

  void run_block(BlockId block) {
    facts_ = entries_[block].value_or(Facts());
    const Range instructions = function_.blocks[block].instructions;
    for (instruction_ = instructions.begin; instruction_ < instructions.end; ++instruction_) {
      run_instruction(function_.instructions[instruction_]);
    }
    for (const BlockId successor : function_.successors(block)) flow(block, successor);
  }

  const Function& function_;
  std::vector<std::optional<Facts>> entries_;
  Facts facts_;
  Facts when_thrown_;
  uint32_t instruction_ = 0;
  bool changed_ = true;
  std::string fault_;
};

}  // namespace

std::string find_allocation_fault(const Function& function) { return Checker(function).run(); }

}  // namespace bromo::compiler::lir
