// Allocation has four steps: choose registers, place the stores, number the slots and order the moves.

#include "compiler/backend/register_allocator.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/frame_slots.h"
#include "compiler/backend/liveness.h"
#include "compiler/backend/register_scan.h"

namespace bromo::compiler::lir {
namespace {

// The scan stores a value wherever it loses its register. One store just after the definition makes all of
// those needless, and is chosen if it runs no more often than they do together.
std::vector<uint8_t> choose_early_stores(const Function& function, const MovePlan& plan) {
  constexpr float kCodeSizeCost = 1e-3F;
  std::vector<float> late_cost(function.values.size());
  for (const Block& block : function.blocks) {
    for (const MovePlan::Step& step : block.instructions.of(plan.steps)) {
      for (const Move& move : step.ordered.of(plan.ordered)) {
        if (move.to.is_home()) late_cost[move.value] += block.frequency + kCodeSizeCost;
      }
      for (const auto& [move, source] : step.parallel.of(plan.parallel)) {
        if (move.to.is_home() && source == move.value) late_cost[source] += block.frequency + kCodeSizeCost;
      }
    }
  }

  std::vector<uint8_t> is_early(function.values.size());
  for (const Block& block : function.blocks) {
    const auto decide = [&](ValueId value) { is_early[value] = late_cost[value] > block.frequency ? 1 : 0; };
    for (const Phi& phi : block.phis.of(function.phis)) {
      if (phi.location.is_register()) decide(phi.value);
    }
    for (const Instruction& instruction : block.instructions.of(function.instructions)) {
      for (const Operand& operand : instruction.operands.of(function.operands)) {
        if (operand.is_result()) decide(operand.value);
      }
    }
  }
  return is_early;
}

std::vector<uint8_t> find_values_in_slots(const Function& function, const MovePlan& plan) {
  std::vector<uint8_t> needs_slot(function.values.size());
  for (const Move& move : plan.ordered) {
    if (move.to.is_home()) needs_slot[move.value] = 1;
  }
  for (const auto& [move, source] : plan.parallel) {
    if (move.to.is_home()) needs_slot[move.value] = 1;
  }
  for (const SavedRegister& saved : function.saved) needs_slot[saved.value] = 1;
  return needs_slot;
}

// Appends to `ordered` a sequence with the effect of doing all the `pending` moves at once.
void order_moves(std::vector<Move>& pending, std::vector<Move>& ordered) {
  const auto is_read = [&](Location location) {
    return std::any_of(pending.begin(), pending.end(),
                       [&](const Move& move) { return move.from == location; });
  };
  const auto is_general_register = [](Location location) {
    return location.is_register() && is_general(location.reg());
  };
  while (!pending.empty()) {
    const size_t before = pending.size();
    for (size_t i = pending.size(); i-- > 0;) {
      const Move move = pending[i];
      if (move.from != move.to && is_read(move.to)) continue;
      if (move.from != move.to) ordered.push_back(move);
      pending[i] = pending.back();
      pending.pop_back();
    }
    if (pending.size() < before) continue;

    // Only cycles are left, so each location has one reader.
    Move& move = pending.back();
    if (is_general_register(move.from) && is_general_register(move.to)) {
      ordered.push_back({move.value, move.from, move.to, true});
      for (Move& other : pending) {
        if (other.from == move.to) other.from = move.from;
      }
      pending.pop_back();
    } else {
      ordered.push_back({move.value, move.from, kCycleRegister});
      move.from = kCycleRegister;
    }
  }
}

// Turns the scan's plan into the final moves and locations.
class MoveWriter {
 public:
  MoveWriter(Function& function, const MovePlan& plan, const Liveness& liveness)
      : function_(function),
        plan_(plan),
        is_stored_early_(choose_early_stores(function, plan)),
        slots_(function.slots) {
    function.slots = assign_frame_slots(function, liveness, find_values_in_slots(function, plan));
  }

  void run() {
    function_.moves.reserve(plan_.ordered.size() + plan_.parallel.size());
    for (const Block& block : function_.blocks) {
      uint32_t begin = function_.moves.size();
      for (Phi& phi : block.phis.of(function_.phis)) {
        store_if_early(phi.value, phi.location);
        phi.location = resolve(phi.location, phi.value);
      }
      for (uint32_t i = block.instructions.begin; i < block.instructions.end; ++i) {
        Instruction& instruction = function_.instructions[i];
        write_moves(plan_.steps[i]);
        instruction.moves = {begin, static_cast<uint32_t>(function_.moves.size())};
        begin = function_.moves.size();
        resolve_operands(instruction);
      }
    }
    for (SavedRegister& saved : function_.saved) {
      saved.slot = resolve(saved.slot, saved.value);
      saved.store &= is_stored_early_[saved.value] == 0;
    }
  }

 private:
  Location resolve(Location location, ValueId value) const {
    return location.is_home() ? Location::slot(slots_[value]) : location;
  }

  void store_if_early(ValueId value, Location location) {
    if (is_stored_early_[value] != 0)
      function_.moves.push_back({value, location, Location::slot(slots_[value])});
  }

  void write_moves(const MovePlan::Step& step) {
    for (const Move& move : step.ordered.of(plan_.ordered)) {
      if (move.to.is_home() && is_stored_early_[move.value] != 0) continue;
      function_.moves.push_back({move.value, resolve(move.from, move.value), resolve(move.to, move.value)});
    }
    for (const auto& [move, source] : step.parallel.of(plan_.parallel)) {
      const Location to = resolve(move.to, move.value);
      if (is_stored_early_[source] != 0 && to == Location::slot(slots_[source])) continue;
      pending_.push_back({source, resolve(move.from, source), to});
    }
    order_moves(pending_, function_.moves);
  }

  void resolve_operands(const Instruction& instruction) {
    for (Operand& operand : instruction.operands.of(function_.operands)) {
      if (operand.role == Role::kState && is_stored_early_[operand.value] != 0) {
        operand.location = Location::home();
      }
      operand.location = resolve(operand.location, operand.value);
      if (operand.is_result()) store_if_early(operand.value, operand.location);
    }
  }

  Function& function_;
  const MovePlan& plan_;
  const std::vector<uint8_t> is_stored_early_;
  const std::vector<uint32_t>& slots_;
  std::vector<Move> pending_;
};

// Steps the set of registers that will be read back over one instruction and its moves.
RegisterSet live_before(Function& function, const Instruction& instruction, RegisterSet live, bool prune) {
  const auto operands = instruction.operands.of(function.operands);
  for (const Operand& operand : operands) {
    if (!operand.is_input()) live.remove(operand.location.reg());
  }
  for (SavedRegister& saved : instruction.saved.of(function.saved)) {
    if (prune) saved.reload &= live.has(saved.reg);
    if (saved.store) live.add(saved.reg);
  }
  for (const Operand& operand : operands) {
    if (operand.is_input() && operand.location.is_register()) live.add(operand.location.reg());
  }
  for (uint32_t i = instruction.moves.end; i-- > instruction.moves.begin;) {
    Move& move = function.moves[i];
    if (move.is_swap) {
      live.add(move.to.reg());
    } else if (move.to.is_register()) {
      if (!live.has(move.to.reg())) {
        if (prune) move.from = move.to;
        continue;
      }
      live.remove(move.to.reg());
    }
    if (move.from.is_register()) live.add(move.from.reg());
  }
  return live;
}

// An edge may load a register that is given up again before anything reads it. Such a move becomes one from
// a register to itself, for which no code is made.
void cancel_unread_moves(Function& function) {
  std::vector<RegisterSet> live_in(function.blocks.size());
  const auto sweep = [&](bool prune) {
    bool changed = false;
    for (BlockId block = function.blocks.size(); block-- > 0;) {
      RegisterSet live;
      for (const BlockId successor : function.successors(block)) live = live | live_in[successor];
      const Range instructions = function.blocks[block].instructions;
      for (uint32_t i = instructions.end; i-- > instructions.begin;) {
        live = live_before(function, function.instructions[i], live, prune);
      }
      const auto predecessors = function.predecessors(block);
      changed |= live != live_in[block] &&
                 std::any_of(predecessors.begin(), predecessors.end(), [&](BlockId p) { return p >= block; });
      live_in[block] = live;
    }
    return changed;
  };
  const bool has_loops = std::any_of(function.blocks.begin(), function.blocks.end(), [&](const Block& block) {
    const auto successors = block.successors.of(function.edges);
    return !successors.empty() && &function.blocks[successors[0]] <= &block;
  });
  for (bool again = has_loops; again;) again = sweep(false);
  sweep(true);
}

}  // namespace

void allocate_registers(Function& function) {
  const Liveness liveness(function);
  const MovePlan plan = scan_registers(function, liveness);
  MoveWriter(function, plan, liveness).run();
  cancel_unread_moves(function);
}

}  // namespace bromo::compiler::lir
