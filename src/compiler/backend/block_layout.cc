#include "compiler/backend/block_layout.h"

#include <algorithm>
#include <cstdint>

namespace bromo::compiler::lir {
namespace {

constexpr BlockId kNoBlock = UINT32_MAX;
// A block is cold if it runs less often than this for each run of the branch that leads to it.
constexpr float kColdShare = 0.02F;

class Layout {
 public:
  Layout(const Function& function, FunctionRef<bool(BlockId)> is_empty)
      : function_(function), is_cold_(function.blocks.size()), is_placed_(function.blocks.size()) {
    layout_.targets.resize(function.blocks.size());
    for (BlockId block = function.blocks.size(); block-- > 0;) {
      layout_.targets[block] = block;
      if (block == 0 || is_loop_header(block) || !is_empty(block)) continue;
      const BlockId next = function.successors(block)[0];
      layout_.targets[block] = next > block ? layout_.targets[next] : next;
      is_placed_[block] = 1;
    }
    for (BlockId block = 1; block < function.blocks.size(); ++block) {
      const auto predecessors = function.predecessors(block);
      const bool is_cold = std::all_of(predecessors.begin(), predecessors.end(), [&](BlockId from) {
        return from >= block || is_cold_[from] != 0 || is_rare_edge(from, block);
      });
      is_cold_[block] = is_cold ? 1 : 0;
    }
  }

  BlockLayout run() {
    for (const uint8_t coldness : {0, 1}) {
      for (BlockId block = 0; block < function_.blocks.size(); ++block) {
        if (is_cold_[block] != coldness) continue;
        for (BlockId next = block; next != kNoBlock && is_placed_[next] == 0; next = follower_of(next)) {
          is_placed_[next] = 1;
          layout_.order.push_back(next);
        }
      }
    }
    rotate_loops();
    find_loop_starts();
    return std::move(layout_);
  }

 private:
  float frequency(BlockId block) const { return function_.blocks[block].frequency; }
  uint16_t depth(BlockId block) const { return function_.blocks[block].loop_depth; }

  bool is_loop_header(BlockId block) const {
    const auto predecessors = function_.predecessors(block);
    return std::any_of(predecessors.begin(), predecessors.end(), [&](BlockId from) { return from >= block; });
  }

  bool is_rare_edge(BlockId from, BlockId to) const {
    if (function_.blocks[to].is_landing_pad) return true;
    // However long a loop runs, it ends; and every case of a large switch has a small share.
    const bool is_share_small_anyway = depth(to) < depth(from) || function_.successors(from).size() > 2;
    return frequency(to) <
           kColdShare * (is_share_small_anyway ? std::min(0.1F, frequency(from)) : frequency(from));
  }

  // The likeliest successor, unless another way into it deserves the fall-through more.
  BlockId follower_of(BlockId block) const {
    BlockId best = kNoBlock;
    float best_weight = -1;
    for (const BlockId successor : function_.successors(block)) {
      const BlockId target = layout_.targets[successor];
      const float weight = std::min(frequency(block), frequency(successor));
      if (is_placed_[target] != 0 || is_cold_[target] != is_cold_[block] || weight <= best_weight) continue;
      if (depth(target) < depth(block) && has_unplaced_between(block, target)) continue;
      if (has_rival(target, block, weight)) continue;
      best = target;
      best_weight = weight;
    }
    return best;
  }

  bool has_unplaced_between(BlockId block, BlockId end) const {
    for (BlockId other = block + 1; other < end && depth(other) >= depth(block); ++other) {
      if (is_placed_[other] == 0 && is_cold_[other] == 0) return true;
    }
    return false;
  }

  bool has_rival(BlockId target, BlockId block, float weight) const {
    const auto predecessors = function_.predecessors(target);
    return std::any_of(predecessors.begin(), predecessors.end(), [&](BlockId rival) {
      return rival < target && rival != block && is_placed_[rival] == 0 &&
             is_cold_[rival] == is_cold_[block] && frequency(rival) > weight * 0.5F;
    });
  }

  // Moves a header that tests for the exit below its loop's last block, which saves a jump in each iteration.
  void rotate_loops() {
    std::vector<BlockId>& order = layout_.order;
    for (size_t last = 1; last < order.size(); ++last) {
      const auto successors = function_.successors(order[last]);
      if (successors.size() != 1 || is_cold_[order[last]] != 0) continue;
      const BlockId header = layout_.targets[successors[0]];
      if (header >= order[last] || frequency(order[last]) < frequency(header) * 0.5F) continue;
      const auto exits = function_.successors(header);
      if (exits.size() != 2 || std::min(depth(exits[0]), depth(exits[1])) >= depth(header)) continue;
      const auto end = order.begin() + static_cast<ptrdiff_t>(last) + 1;
      const auto first = std::find(order.begin(), end, header);
      if (first != end) std::rotate(first, first + 1, end);
    }
  }

  void find_loop_starts() {
    layout_.starts_loop.resize(function_.blocks.size());
    std::vector<bool> is_behind(function_.blocks.size());
    for (const BlockId block : layout_.order) {
      is_behind[block] = true;
      for (const BlockId successor : function_.successors(block)) {
        const BlockId target = layout_.targets[successor];
        const bool is_likely = std::min(frequency(block), frequency(successor)) > frequency(target) * 0.6F;
        if (is_behind[target] && is_likely) layout_.starts_loop[target] = true;
      }
    }
  }

  const Function& function_;
  BlockLayout layout_;
  std::vector<uint8_t> is_cold_;
  std::vector<uint8_t> is_placed_;
};

}  // namespace

BlockLayout lay_out_blocks(const Function& function, FunctionRef<bool(BlockId)> is_empty) {
  return Layout(function, is_empty).run();
}

}  // namespace bromo::compiler::lir
