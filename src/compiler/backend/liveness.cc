#include "compiler/backend/liveness.h"

#include <algorithm>

namespace bromo::compiler::lir {

Liveness::Liveness(const Function& function)
    : function_(function),
      live_in_(function.blocks.size()),
      phi_index_(function.values.size(), UINT32_MAX),
      lengths_(function.blocks.size()),
      distance_(function.values.size(), kDead) {
  for (uint32_t i = 0; i < function.phis.size(); ++i) phi_index_[function.phis[i].value] = i;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Instruction& instruction : function.blocks[block].instructions.of(function.instructions)) {
      lengths_[block] = farther(lengths_[block], length_of(instruction));
    }
  }
  entries_.reserve(function.blocks.size() * 8);

  // Sets only grow and distances only shrink, so this ends.
  std::vector<uint8_t> stale(function.blocks.size(), 1);
  for (bool again = true; again;) {
    again = false;
    for (BlockId block = function.blocks.size(); block-- > 0;) {
      if (stale[block] == 0) continue;
      stale[block] = 0;
      if (!update(block)) continue;
      for (const BlockId predecessor : function.predecessors(block)) {
        stale[predecessor] = 1;
        again |= predecessor >= block;
      }
    }
  }
}

Distance Liveness::edge_length(BlockId from, BlockId to) const {
  const Block& source = function_.blocks[from];
  const Block& target = function_.blocks[to];
  if (target.loop_depth < source.loop_depth) return 16 * kFar;
  if (target.is_landing_pad || target.frequency < source.frequency * 0.02F) return kFar;
  return target.frequency < source.frequency * 0.3F ? 32 : 0;
}

void Liveness::for_each_live_out(BlockId block, FunctionRef<void(LiveValue)> visit) const {
  for (const BlockId successor : function_.successors(block)) {
    const Distance edge = edge_length(block, successor);
    for (LiveValue live : live_in(successor)) {
      if (is_phi_of(live.value, successor)) {
        live.value = function_.input_from(function_.phis[phi_index_[live.value]], successor, block);
        if (function_.values[live.value].is_constant) continue;
      }
      visit({live.value, farther(live.distance, edge)});
    }
  }
}

bool Liveness::update(BlockId block) {
  const auto note = [&](ValueId value, Distance distance) {
    if (distance_[value] == kDead) touched_.push_back(value);
    distance_[value] = std::min(distance_[value], distance);
  };

  Distance position = lengths_[block];
  for_each_live_out(block, [&](LiveValue live) { note(live.value, farther(live.distance, position)); });
  const Range instructions = function_.blocks[block].instructions;
  for (uint32_t i = instructions.end; i-- > instructions.begin;) {
    const Instruction& instruction = function_.instructions[i];
    position -= std::min(position, length_of(instruction));
    for (const Operand& operand : instruction.operands.of(function_.operands)) {
      if (operand.is_result()) {
        distance_[operand.value] = kDead;
      } else if (operand.is_input() && !function_.values[operand.value].is_constant) {
        note(operand.value, operand.role == Role::kState ? kOnlyForState : position);
      }
    }
  }

  Range& range = live_in_[block];
  bool changed = false;
  for (const LiveValue& old : range.of(entries_)) changed |= distance_[old.value] != old.distance;
  const uint32_t begin = entries_.size();
  for (const ValueId value : touched_) {
    if (distance_[value] != kDead) entries_.push_back({value, distance_[value]});
    distance_[value] = kDead;
  }
  touched_.clear();

  if (entries_.size() - begin != range.end - range.begin) {
    range = {begin, static_cast<uint32_t>(entries_.size())};
    return true;
  }
  std::copy(entries_.begin() + begin, entries_.end(), entries_.begin() + range.begin);
  entries_.resize(begin);
  return changed;
}

}  // namespace bromo::compiler::lir
