#include "compiler/backend/state_recorder.h"

#include <algorithm>

#include "abi/frames.h"
#include "compiler/vm_view.h"
#include "model/method_body.h"

namespace bromo::compiler {

StateRecorder::StateRecorder(const LoweredGraph& lowered, MachineCode& code)
    : lowered_(lowered),
      code_(code),
      data_(code.deoptimization),
      variables_(lowered.function.values.size(), CompiledCode::kNone) {}

uint32_t StateRecorder::record(FrameState* state) {
  if (state->mark < states_.size() && states_[state->mark] == state) return state->mark;
  const uint32_t caller = state->caller != nullptr ? record(state->caller) : CompiledCode::kNone;

  const uint32_t first = data_.values.size();
  for (size_t position = 0; position < state->values.size(); ++position) {
    if (const Node* node = state->values[position]) data_.values.push_back(describe(node, position));
  }
  data_.scope_values.push_back({first, static_cast<uint16_t>(data_.values.size() - first),
                                static_cast<uint16_t>(state->stack().size()), state->removed_lock_count});
  const MethodBody& body = state->method->body();
  code_.scopes.push_back({displacement_of(&body), state->bci,
                          static_cast<int16_t>(state->lock_count - state->removed_lock_count), caller});

  interpreted_sizes_.push_back(abi::InterpreterFrame::size_for(body.slot_count) + sizeof(void*) +
                               (state->caller != nullptr ? interpreted_sizes_[caller] : 0));
  largest_interpreted_size_ = std::max(largest_interpreted_size_, interpreted_sizes_.back());
  state->mark = states_.size();
  states_.push_back(state);
  return state->mark;
}

void StateRecorder::record_registers(std::span<const lir::Operand> operands) {
  for (const lir::Operand& operand : operands) {
    if (operand.role == lir::Role::kState && operand.location.is_register()) {
      data_.register_variables.push_back({variable_for(operand.value), operand.location.reg()});
    }
  }
}

StateValue StateRecorder::describe(const Node* node, uint16_t position) {
  using Source = StateValue::Source;
  const auto from = [&](Source source, uint32_t payload) {
    return StateValue{payload, position, source, node->type == Type::kRef};
  };
  switch (node->op) {
    case Op::kConstant:
      if (node->bits == static_cast<int32_t>(node->bits)) return from(Source::kSmallConstant, node->bits);
      data_.wide_constants.push_back(node->bits);
      return from(Source::kWideConstant, data_.wide_constants.size() - 1);
    case Op::kObjectConstant:
      return from(Source::kRoot, displacement_of(node->object->slot));
    case Op::kVirtualObject:
      return from(Source::kRemovedObject, removed_object_for(node));
    default:
      return from(Source::kVariable, variable_for(lowered_.values[node->id]));
  }
}

uint32_t StateRecorder::variable_for(lir::ValueId value) {
  if (variables_[value] == CompiledCode::kNone) {
    variables_[value] = data_.variable_slots.size();
    data_.variable_slots.push_back(lowered_.function.slots[value]);
  }
  return variables_[value];
}

uint32_t StateRecorder::removed_object_for(const Node* node) {
  const uint32_t index = data_.removed_objects.size();
  if (const auto [known, is_new] = removed_objects_.emplace(node, index); !is_new) return known->second;
  const VirtualObject& object = *node->virtual_object;
  data_.removed_objects.push_back({object.klass, object.length, {}, {}});
  for (size_t i = 0; i < object.fields.size(); ++i) {
    const StateValue value = describe(node->input(i), 0);
    data_.removed_objects[index].fields.push_back({object.fields[i], value});
  }
  if (object.is_box) {
    const StateValue cache = describe(node->inputs.back(), 0);
    data_.removed_objects[index].box_cache = cache;
  }
  return index;
}

}  // namespace bromo::compiler
