// One forward scan over the blocks, in the manner of second-chance binpacking (Traub and others, 1998).
//
// A value is split wherever its register is needed for something used sooner, and gets a second chance at
// its next use. A block starts with the registers of its hottest predecessor, not of the block that happens
// to precede it, so a call on a cold path costs the hot path nothing: the cold edge pays for the reloads.
//
// Invariant: a live value is in at most one register, and is in its slot unless that register is dirty.

#include "compiler/backend/register_scan.h"

#include <algorithm>
#include <array>
#include <optional>

#include "support/check.h"

namespace bromo::compiler::lir {
namespace {

// For the general and the vector registers.
using BankCounts = std::array<int, 2>;
// A loop's entry leaves a few registers free for the values made inside it.
constexpr BankCounts kLoopRegisters = {kGeneralRegisters.size() - 2, kVectorRegisters.size() - 2};
// Taken first, since neither arguments nor results want them.
constexpr RegisterSet kUncontested{0x6c28};

struct RegisterFile {
  std::array<ValueId, kRegisterCount> values;
  RegisterSet occupied;
  RegisterSet dirty;

  ValueId operator[](Register reg) const { return values[index_of(reg)]; }
  Register find(ValueId value) const {
    for (const Register reg : occupied) {
      if ((*this)[reg] == value) return reg;
    }
    return Register::kNone;
  }
};

struct ValueState {
  Distance next_use = kDead;  // From the start of the current block.
  ValueId phi = kNoValue;     // One that this value flows into.
  Register reg = Register::kNone;
  Register wanted = Register::kNone;  // By the next use.
  Register usual = Register::kNone;   // Its last register, or that of one of its inputs if it is a phi.
};

// What is known about an operand's value once its instruction is done.
struct Future {
  Distance next_use;
  Register wanted;
};

class Scan {
 public:
  Scan(Function& function, const Liveness& liveness)
      : function_(function),
        liveness_(liveness),
        values_(function.values.size()),
        futures_(function.operands.size()),
        exits_(function.blocks.size()),
        entries_(function.blocks.size()) {
    plan_.steps.resize(function.instructions.size());
    plan_.ordered.reserve(function.instructions.size());
    plan_.parallel.reserve(function.instructions.size());
  }

  MovePlan run() {
    link_phis();
    for (block_ = 0; block_ < function_.blocks.size(); ++block_) scan_block();
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      if (!is_merge(block)) continue;
      for (const BlockId predecessor : function_.predecessors(block)) plan_edge(predecessor, block);
    }
    return std::move(plan_);
  }

 private:
  bool is_merge(BlockId block) const { return function_.predecessors(block).size() > 1; }
  bool is_constant(ValueId value) const { return function_.values[value].is_constant; }
  RegisterSet bank_of(ValueId value) const {
    return is_floating(function_.values[value].type) ? kVectorRegisters : kGeneralRegisters;
  }
  Location memory_of(ValueId value) const {
    return is_constant(value) ? Location::constant() : Location::home();
  }
  Location location_of(ValueId value) const {
    return values_[value].reg == Register::kNone ? memory_of(value) : values_[value].reg;
  }
  const Future& future_of(const Operand& operand) const {
    return futures_[&operand - function_.operands.data()];
  }

  void link_phis() {
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Phi& phi : function_.blocks[block].phis.of(function_.phis)) {
        for (uint32_t i = 0; i < function_.predecessors(block).size(); ++i) {
          const ValueId input = function_.phi_inputs[phi.first_input + i];
          if (!is_constant(input)) values_[input].phi = phi.value;
        }
      }
    }
  }

  void occupy(Register reg, ValueId value, bool dirty) {
    file_.values[index_of(reg)] = value;
    file_.occupied.add(reg);
    if (dirty) file_.dirty.add(reg);
    ValueState& state = values_[value];
    state.reg = state.usual = reg;
    if (state.phi != kNoValue && values_[state.phi].usual == Register::kNone) values_[state.phi].usual = reg;
  }

  void release(Register reg) {
    values_[file_[reg]].reg = Register::kNone;
    file_.occupied.remove(reg);
    file_.dirty.remove(reg);
  }

  void evict(Register reg) {
    if (file_.dirty.has(reg)) plan_.ordered.push_back({file_[reg], reg, Location::home()});
    release(reg);
  }

  // The best of `free`, which is not empty, for `value`.
  Register choose(ValueId value, RegisterSet free, Register hint = Register::kNone) const {
    const ValueState& state = values_[value];
    if (free.has(state.wanted)) return state.wanted;
    if (state.phi != kNoValue && free.has(values_[state.phi].usual)) return values_[state.phi].usual;
    if (free.has(hint)) return hint;
    if (free.has(state.usual)) return state.usual;
    const RegisterSet uncontested = free & kUncontested;
    return uncontested.empty() ? free.first() : uncontested.first();
  }

  // A register for `value` outside `excluded`, if need be that of the value whose use is most distant.
  Register take(ValueId value, RegisterSet excluded, Register hint = Register::kNone) {
    const RegisterSet allowed = bank_of(value) - excluded;
    if (const RegisterSet free = allowed - file_.occupied; !free.empty()) return choose(value, free, hint);
    BROMO_CHECK(!allowed.empty());
    const auto cheapness = [&](Register reg) {
      const uint64_t distance = values_[file_[reg]].next_use;
      return is_constant(file_[reg]) ? distance + kFar : distance;
    };
    Register victim = allowed.first();
    for (const Register reg : allowed) {
      if (cheapness(reg) > cheapness(victim)) victim = reg;
    }
    evict(victim);
    return victim;
  }

  void scan_block() {
    look_ahead();
    if (is_merge(block_)) {
      enter_merge();
      entries_[block_] = file_;
    } else if (block_ != 0 && !function_.blocks[block_].is_landing_pad) {
      inherit(function_.predecessors(block_)[0], [](ValueId) { return true; });
    }

    const Range instructions = function_.blocks[block_].instructions;
    for (uint32_t i = instructions.begin; i < instructions.end; ++i) {
      MovePlan::Step& step = plan_.steps[i];
      step.ordered.begin = plan_.ordered.size();
      step.parallel.begin = plan_.parallel.size();
      scan_instruction(function_.instructions[i]);
      step.ordered.end = plan_.ordered.size();
      step.parallel.end = plan_.parallel.size();
    }

    exits_[block_] = file_;
    for (const Register reg : file_.occupied) release(reg);
    liveness_.for_each_live_out(block_, [&](LiveValue live) {
      values_[live.value].next_use = kDead;
      values_[live.value].wanted = Register::kNone;
    });
  }

  // Walks the block backwards, to learn the future of each operand and the first use of each value.
  void look_ahead() {
    Distance position = liveness_.block_length(block_);
    liveness_.for_each_live_out(block_, [&](LiveValue live) {
      Distance& next_use = values_[live.value].next_use;
      next_use = std::min(next_use, farther(live.distance, position));
    });
    const Range instructions = function_.blocks[block_].instructions;
    Distance next_call = kDead;
    for (uint32_t i = instructions.end; i-- > instructions.begin;) {
      const Instruction& instruction = function_.instructions[i];
      position -= std::min(position, length_of(instruction));
      const auto operands = instruction.operands.of(function_.operands);
      for (const Operand& operand : operands) {
        const ValueState& state = values_[operand.value];
        futures_[&operand - function_.operands.data()] = {
            state.next_use, state.next_use <= next_call ? state.wanted : Register::kNone};
      }
      if (instruction.safepoint == Safepoint::kCall) next_call = position;
      for (const Operand& operand : operands) {
        ValueState& state = values_[operand.value];
        if (operand.role == Role::kState) {
          state.next_use = std::min(state.next_use, kOnlyForState);
        } else if (operand.is_input()) {
          state.wanted = operand.role == Role::kFixedUse ? operand.fixed : future_of(operand).wanted;
          state.next_use = position;
        }
      }
    }
  }

  template <typename Predicate>
  void inherit(BlockId predecessor, Predicate should_keep) {
    const RegisterFile& exit = exits_[predecessor];
    for (const Register reg : exit.occupied) {
      const ValueId value = exit[reg];
      if (values_[value].next_use != kDead && should_keep(value)) occupy(reg, value, exit.dirty.has(reg));
    }
  }

  void enter_merge() {
    BlockId hottest = block_;
    BlockId last_in_loop = 0;
    for (const BlockId predecessor : function_.predecessors(block_)) {
      if (predecessor >= block_) {
        last_in_loop = std::max(last_in_loop, predecessor);
      } else if (hottest == block_ ||
                 function_.blocks[predecessor].frequency > function_.blocks[hottest].frequency) {
        hottest = predecessor;
      }
    }
    if (last_in_loop != 0) {
      enter_loop(hottest, last_in_loop);
    } else {
      inherit(hottest, [&](ValueId value) { return !is_constant(value) && is_worth_keeping(value); });
      place_phis(hottest, [&](const Phi& phi) {
        return values_[phi.value].next_use < kFar ||
               exits_[hottest].find(function_.input_from(phi, block_, hottest)) != Register::kNone;
      });
    }
  }

  // Whether a register at a merge saves more loads than it causes on the edges that lack the value.
  bool is_worth_keeping(ValueId value) const {
    float present = 0;
    float absent = 0;
    for (const BlockId predecessor : function_.predecessors(block_)) {
      const bool found = exits_[predecessor].find(value) != Register::kNone;
      (found ? present : absent) += function_.blocks[predecessor].frequency;
    }
    return absent <= present * (values_[value].next_use < kFar ? 1.0F : 0.05F);
  }

  template <typename Predicate>
  void place_phis(BlockId predecessor, Predicate wants_register) {
    const auto phis = function_.blocks[block_].phis.of(function_.phis);
    // Those that can stay where their input is go first, so that no other takes the place.
    for (const bool only_in_place : {true, false}) {
      for (Phi& phi : phis) {
        if (values_[phi.value].next_use == kDead || phi.location.is_register()) continue;
        phi.location = Location::home();
        const RegisterSet free = bank_of(phi.value) - file_.occupied;
        if (free.empty() || !wants_register(phi)) continue;
        const Register input = exits_[predecessor].find(function_.input_from(phi, block_, predecessor));
        if (only_in_place && !free.has(input)) continue;
        phi.location = only_in_place ? input : choose(phi.value, free);
        occupy(phi.location.reg(), phi.value, true);
      }
    }
  }

  int bank_index(ValueId value) const { return is_floating(function_.values[value].type) ? 1 : 0; }

  BankCounts count_live_in(BlockId block) const {
    BankCounts counts{};
    for (const LiveValue live : liveness_.live_in(block)) ++counts[bank_index(live.value)];
    return counts;
  }

  // How many of the values live at its header can keep a register all through the loop. Nothing if it calls.
  std::optional<BankCounts> lasting_room(BlockId last_in_loop) const {
    const BankCounts at_header = count_live_in(block_);
    BankCounts room = kLoopRegisters;
    for (BlockId block = block_; block <= last_in_loop; ++block) {
      if (function_.blocks[block].frequency < function_.blocks[block_].frequency * 0.02F) continue;
      if (liveness_.block_length(block) >= kFar) return std::nullopt;
      const BankCounts here = count_live_in(block);
      for (const int bank : {0, 1}) {
        room[bank] = std::min(room[bank], kLoopRegisters[bank] - (here[bank] - at_header[bank]) - 1);
      }
    }
    return room;
  }

  // Loads what the loop uses soonest before it starts, and stores what it has no room for.
  void enter_loop(BlockId predecessor, BlockId last_in_loop) {
    const std::optional<BankCounts> room = lasting_room(last_in_loop);
    const auto live_in = liveness_.live_in(block_);
    std::vector<LiveValue> soonest(live_in.begin(), live_in.end());
    std::stable_sort(soonest.begin(), soonest.end(),
                     [](LiveValue a, LiveValue b) { return a.distance < b.distance; });
    std::vector<ValueId> chosen;
    BankCounts taken{};
    for (const LiveValue live : soonest) {
      const int bank = bank_index(live.value);
      const int limit = live.distance < kFar ? kLoopRegisters[bank] : room.value_or(BankCounts{})[bank];
      if (taken[bank]++ < limit) chosen.push_back(live.value);
    }
    const auto is_chosen = [&](ValueId value) {
      return std::find(chosen.begin(), chosen.end(), value) != chosen.end();
    };

    inherit(predecessor,
            [&](ValueId value) { return !liveness_.is_phi_of(value, block_) && is_chosen(value); });
    if (!room) file_.dirty = {};
    place_phis(predecessor, [&](const Phi& phi) { return is_chosen(phi.value); });
    for (const ValueId value : chosen) {
      const ValueState& state = values_[value];
      if (state.reg != Register::kNone || state.next_use >= kFar || liveness_.is_phi_of(value, block_))
        continue;
      occupy(choose(value, bank_of(value) - file_.occupied), value, false);
    }
  }

  void plan_edge(BlockId from, BlockId to) {
    const RegisterFile& exit = exits_[from];
    const RegisterFile& entry = entries_[to];
    const auto source_of = [&](ValueId value) {
      const Register reg = exit.find(value);
      return reg == Register::kNone ? memory_of(value) : reg;
    };
    Range& moves = plan_.steps[function_.blocks[from].instructions.end - 1].parallel;
    moves.begin = plan_.parallel.size();
    for (const LiveValue live : liveness_.live_in(to)) {
      const ValueId value = live.value;
      if (liveness_.is_phi_of(value, to)) continue;
      const Location source = source_of(value);
      const Register target = entry.find(value);
      if (target != Register::kNone && source != target) {
        plan_.parallel.push_back({{value, source, target}, value});
      }
      if (source.is_register() && exit.dirty.has(source.reg()) && !entry.dirty.has(target)) {
        plan_.parallel.push_back({{value, source, Location::home()}, value});
      }
    }
    for (const Phi& phi : function_.blocks[to].phis.of(function_.phis)) {
      if (phi.location == Location()) continue;
      const ValueId input = function_.input_from(phi, to, from);
      Location source = source_of(input);
      // From slot to slot is no move at all if the two come to share one.
      if (phi.location.is_home() && source.is_register() && !exit.dirty.has(source.reg())) {
        source = memory_of(input);
      }
      plan_.parallel.push_back({{phi.value, source, phi.location}, input});
    }
    moves.end = plan_.parallel.size();
  }

  void scan_instruction(Instruction& instruction) {
    const std::span<Operand> operands = instruction.operands.of(function_.operands);
    if (instruction.safepoint == Safepoint::kCall) {
      scan_call(operands);
      return;
    }
    RegisterSet fixed = instruction.destroyed;
    for (const Operand& operand : operands) {
      if (operand.fixed != Register::kNone) fixed.add(operand.fixed);
    }
    RegisterSet pinned = fixed | registers_read_by(operands);
    if (!fixed.empty()) vacate(fixed, operands, pinned);
    load_inputs(operands, pinned);

    RegisterSet kept_from_results = fixed;
    for (Operand& operand : operands) {
      if (operand.role == Role::kTemp || operand.role == Role::kEarlyDef) {
        if (operand.is_result()) values_[operand.value].wanted = future_of(operand).wanted;
        operand.location = operand.fixed != Register::kNone ? operand.fixed : take(operand.value, pinned);
        pinned.add(operand.location.reg());
      } else if (operand.role != Role::kLateUse) {
        continue;
      }
      kept_from_results.add(operand.location.reg());
    }

    const bool is_safepoint = instruction.safepoint == Safepoint::kSlowPath;
    for (Operand& operand : operands) {
      if (operand.role != Role::kState) continue;
      const Register reg = values_[operand.value].reg;
      operand.location = !is_safepoint && file_.dirty.has(reg) ? reg : memory_of(operand.value);
    }
    advance_inputs(operands);
    if (is_safepoint) save_registers(instruction, operands);
    release_dead_inputs(operands);
    define_results(operands, kept_from_results);
  }

  RegisterSet registers_read_by(std::span<const Operand> operands) const {
    RegisterSet registers;
    for (const Operand& operand : operands) {
      const Register reg = values_[operand.value].reg;
      if (operand.role <= Role::kFixedUse && reg != Register::kNone) registers.add(reg);
    }
    return registers;
  }

  void copy_fixed_inputs(std::span<Operand> operands) {
    for (Operand& operand : operands) {
      if (operand.role != Role::kFixedUse) continue;
      operand.location = operand.fixed;
      plan_.parallel.push_back({{operand.value, location_of(operand.value), operand.fixed}, operand.value});
    }
  }

  // Moves the values that are still needed out of the instruction's fixed registers.
  void vacate(RegisterSet fixed, std::span<Operand> operands, RegisterSet& pinned) {
    copy_fixed_inputs(operands);
    for (const Register reg : fixed& file_.occupied) {
      const ValueId value = file_[reg];
      bool is_needed = true;
      bool is_read = false;
      bool is_state = false;
      for (const Operand& operand : operands) {
        if (operand.value != value) continue;
        is_needed = future_of(operand).next_use != kDead;
        is_read |= operand.role < Role::kFixedUse;
        is_state |= operand.role == Role::kState;
      }
      if (!is_needed && !is_read && !is_state) {
        release(reg);
      } else if (!is_read && (bank_of(value) - pinned - file_.occupied).empty()) {
        evict(reg);
      } else {
        const Register target = take(value, pinned);
        const bool dirty = file_.dirty.has(reg);
        plan_.ordered.push_back({value, reg, target});
        release(reg);
        occupy(target, value, dirty);
        if (is_read) pinned.add(target);
      }
    }
  }

  void load_inputs(std::span<Operand> operands, RegisterSet& pinned) {
    for (Operand& operand : operands) {
      if (operand.role >= Role::kFixedUse) continue;
      const ValueId value = operand.value;
      if (values_[value].reg == Register::kNone && needs_register(operand, pinned)) {
        const Register reg = take(value, pinned);
        plan_.ordered.push_back({value, memory_of(value), reg});
        occupy(reg, value, false);
        pinned.add(reg);
      }
      operand.location = location_of(value);
    }
  }

  bool needs_register(const Operand& operand, RegisterSet pinned) const {
    if (operand.role != Role::kAnyUse || is_constant(operand.value)) return true;
    const bool used_again_soon = future_of(operand).next_use - values_[operand.value].next_use < kFar;
    return used_again_soon && (bank_of(operand.value) - pinned - file_.occupied).size() > 1;
  }

  void advance_inputs(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (operand.is_input()) advance(operand);
    }
  }

  void advance(const Operand& operand) {
    values_[operand.value].next_use = future_of(operand).next_use;
    values_[operand.value].wanted = future_of(operand).wanted;
  }

  void release_dead_inputs(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      const ValueState& state = values_[operand.value];
      if (operand.is_input() && state.next_use == kDead && state.reg != Register::kNone) release(state.reg);
    }
  }

  static bool is_state_of(std::span<const Operand> operands, ValueId value) {
    return std::any_of(operands.begin(), operands.end(), [&](const Operand& operand) {
      return operand.value == value && operand.role == Role::kState;
    });
  }

  void save_registers(Instruction& instruction, std::span<const Operand> operands) {
    instruction.saved.begin = function_.saved.size();
    for (const Register reg : file_.occupied) {
      const ValueId value = file_[reg];
      const bool survives = values_[value].next_use != kDead;
      if (is_constant(value)) {
        release(reg);
      } else if (survives || is_state_of(operands, value)) {
        function_.saved.push_back({value, reg, file_.dirty.has(reg), survives});
      }
    }
    instruction.saved.end = function_.saved.size();
  }

  void define_results(std::span<Operand> operands, RegisterSet excluded) {
    for (Operand& operand : operands) {
      if (!operand.is_result()) continue;
      advance(operand);
      if (operand.fixed != Register::kNone) {
        operand.location = operand.fixed;
      } else if (operand.role == Role::kDef) {
        operand.location = take(operand.value, excluded, first_free_input(operands));
        excluded.add(operand.location.reg());
      }
      if (values_[operand.value].next_use != kDead) occupy(operand.location.reg(), operand.value, true);
    }
  }

  Register first_free_input(std::span<const Operand> operands) const {
    for (const Operand& operand : operands) {
      if (operand.role != Role::kUse && operand.role != Role::kAnyUse) continue;
      const Location location = operand.location;
      if (location.is_register() && !file_.occupied.has(location.reg())) return location.reg();
    }
    return Register::kNone;
  }

  void scan_call(std::span<Operand> operands) {
    copy_fixed_inputs(operands);
    advance_inputs(operands);
    for (const Register reg : file_.occupied) {
      if (values_[file_[reg]].next_use != kDead || is_state_of(operands, file_[reg])) {
        evict(reg);
      } else {
        release(reg);
      }
    }
    for (Operand& operand : operands) {
      if (operand.role == Role::kState) operand.location = memory_of(operand.value);
    }
    define_results(operands, {});
  }

  Function& function_;
  const Liveness& liveness_;
  MovePlan plan_;
  std::vector<ValueState> values_;
  std::vector<Future> futures_;
  std::vector<RegisterFile> exits_;
  std::vector<RegisterFile> entries_;  // Of merges only.
  RegisterFile file_{};
  BlockId block_ = 0;
};

}  // namespace

MovePlan scan_registers(Function& function, const Liveness& liveness) {
  return Scan(function, liveness).run();
}

}  // namespace bromo::compiler::lir
