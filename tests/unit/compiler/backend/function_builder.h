#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/backend/lir.h"

namespace bromo::compiler::lir {

// Builds a function from blocks that are filled in order.
class Builder {
 public:
  Function function;

  BlockId begin_block(std::vector<BlockId> predecessors, float frequency = 1, uint16_t loop_depth = 0) {
    const uint32_t first = function.instructions.size();
    const uint32_t first_phi = function.phis.size();
    function.blocks.push_back({{first, first}, {first_phi, first_phi}, {}, {}, frequency, loop_depth});
    predecessors_.push_back(std::move(predecessors));
    return current();
  }
  BlockId current() const { return function.blocks.size() - 1; }
  void add_back_edge(BlockId header) { predecessors_[header].push_back(current()); }

  ValueId phi(Type type, std::vector<ValueId> inputs) {
    function.phis.push_back(
        {function.add_value(type), static_cast<uint32_t>(function.phi_inputs.size()), {}});
    function.phi_inputs.insert(function.phi_inputs.end(), inputs.begin(), inputs.end());
    ++function.blocks.back().phis.end;
    return function.phis.back().value;
  }

  void add(const std::vector<Operand>& operands = {}, Safepoint safepoint = Safepoint::kNone) {
    Instruction instruction;
    instruction.operands.begin = function.operands.size();
    function.operands.insert(function.operands.end(), operands.begin(), operands.end());
    instruction.operands.end = function.operands.size();
    instruction.safepoint = safepoint;
    function.instructions.push_back(instruction);
    ++function.blocks.back().instructions.end;
  }

  Function& link() {
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
      function.blocks[block].predecessors = add_edges(predecessors_[block]);
      std::vector<BlockId> successors;
      for (BlockId other = 0; other < function.blocks.size(); ++other) {
        if (std::count(predecessors_[other].begin(), predecessors_[other].end(), block) != 0) {
          successors.push_back(other);
        }
      }
      function.blocks[block].successors = add_edges(successors);
    }
    return function;
  }

 private:
  Range add_edges(const std::vector<BlockId>& blocks) {
    const uint32_t begin = function.edges.size();
    function.edges.insert(function.edges.end(), blocks.begin(), blocks.end());
    return {begin, static_cast<uint32_t>(function.edges.size())};
  }

  std::vector<std::vector<BlockId>> predecessors_;
};

}  // namespace bromo::compiler::lir
