#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/lir.h"
#include "support/function_ref.h"

namespace bromo::compiler::lir {

// How long until a value is next wanted in a register, in instructions. Calls, rare branches and loop
// exits count as long stretches, so the most distant value is always the best one to evict.
using Distance = uint32_t;
inline constexpr Distance kFar = 1 << 12;
inline constexpr Distance kOnlyForState = 1 << 30;
inline constexpr Distance kDead = UINT32_MAX;

constexpr Distance farther(Distance distance, Distance by) {
  if (distance >= kOnlyForState) return distance;
  return distance + by < kOnlyForState ? distance + by : kOnlyForState - 1;
}

constexpr Distance length_of(const Instruction& instruction) {
  return instruction.safepoint == Safepoint::kCall ? kFar : 1;
}

struct LiveValue {
  ValueId value;
  Distance distance;
};

// Which values are live at the start of each block, and how soon each is used (Braun and Hack, 2009).
// Constants are never live.
class Liveness {
 public:
  explicit Liveness(const Function& function);

  // Includes those of the block's phis that are used.
  std::span<const LiveValue> live_in(BlockId block) const { return live_in_[block].of(entries_); }

  // Distances count from the end of the block. A value may be visited more than once.
  void for_each_live_out(BlockId block, FunctionRef<void(LiveValue)> visit) const;

  bool is_phi_of(ValueId value, BlockId block) const {
    const Range phis = function_.blocks[block].phis;
    return phi_index_[value] >= phis.begin && phi_index_[value] < phis.end;
  }
  Distance block_length(BlockId block) const { return lengths_[block]; }

 private:
  bool update(BlockId block);
  Distance edge_length(BlockId from, BlockId to) const;

  const Function& function_;
  std::vector<Range> live_in_;
  std::vector<LiveValue> entries_;
  std::vector<uint32_t> phi_index_;
  std::vector<Distance> lengths_;
  std::vector<Distance> distance_;  // Scratch: kDead between updates.
  std::vector<ValueId> touched_;
};

}  // namespace bromo::compiler::lir
