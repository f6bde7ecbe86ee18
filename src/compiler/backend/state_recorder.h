#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/backend/lowered_graph.h"
#include "compiler/backend/machine_code.h"

namespace bromo::compiler {

// Writes frame states into a method's scopes and deoptimisation data.
class StateRecorder {
 public:
  StateRecorder(const LoweredGraph& lowered, MachineCode& code);

  // The index of the state's scope.
  uint32_t record(FrameState* state);
  // Notes, for the exit that is being added, which variables are in registers.
  void record_registers(std::span<const lir::Operand> operands);

  // The most stack that the interpreter will need in place of one compiled frame.
  size_t largest_interpreted_size() const { return largest_interpreted_size_; }

 private:
  StateValue describe(const Node* node, uint16_t position);
  uint32_t variable_for(lir::ValueId value);
  uint32_t removed_object_for(const Node* node);

  const LoweredGraph& lowered_;
  MachineCode& code_;
  DeoptimizationData& data_;
  std::vector<const FrameState*> states_;  // By scope. A recorded state's mark is its scope.
  std::vector<size_t> interpreted_sizes_;  // By scope, callers included.
  std::vector<uint32_t> variables_;        // By value.
  std::unordered_map<const Node*, uint32_t> removed_objects_;
  size_t largest_interpreted_size_ = 0;
};

}  // namespace bromo::compiler
