#pragma once

// Each operation is lowered by declaring its operands and then giving the closure that emits it:
//
//   const OperandId value = use_any(node->input(0));
//   const OperandId result = define(node);
//   emit([=](CodeGenerator& g) { g.popcnt(g.gpr(result), *g.any(value)); });

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "compiler/backend/code_generator.h"
#include "compiler/backend/lowered_graph.h"

namespace bromo::compiler {

// An operand, or a constant that fits in the instruction.
struct Source {
  OperandId operand = OperandId::kNone;
  int32_t immediate = 0;
  const Class* klass = nullptr;  // If the immediate is its id.

  bool is_immediate() const { return operand == OperandId::kNone; }
};

// A memory operand.
struct Place {
  enum class Base : uint8_t { kObject, kAddress, kThread, kClassId, kKnownClass };

  Base kind;
  uint8_t shift = 0;
  int32_t offset = 0;
  OperandId base = OperandId::kNone;
  OperandId index = OperandId::kNone;
  const Class* klass = nullptr;

  Xbyak::RegExp address(const CodeGenerator& g) const;
  Xbyak::Address address(const CodeGenerator& g, Width width) const;
};

// The condition of a branch, guard or selection.
struct Test {
  enum class Kind : uint8_t { kCompare, kMemory, kMask, kFloat, kDouble, kDisplay, kSubtype };

  Kind kind;
  Condition condition;
  OperandId left;
  Source right;
  OperandId scratch = OperandId::kNone;
  Place place = {};  // For kMemory, instead of `left`.
  Width width = Width::kInt32;

  // Returns the flags that mean true. Not for kSubtype.
  Cc compare(CodeGenerator& g) const;
  // Falls through unless the result is `outcome`.
  void jump_when(CodeGenerator& g, bool outcome, Label& target) const;
};

class Lowering {
 public:
  Lowering(const Request& request, Graph& graph);

  LoweredGraph run();

 private:
  // lowering.cc: the walk over the graph, and operands.
  void study_uses();
  void lower_block(const Block& block);
  void lower_node(const Node* node);
  size_t lower_entry(const Block& block);
  void describe_blocks();

  lir::ValueId new_value(Type type, const Node* constant = nullptr);
  lir::ValueId value_of(const Node* node);
  OperandId add_operand(lir::ValueId value, lir::Role role, Register fixed = Register::kNone);
  OperandId use(const Node* node) { return add_operand(value_of(node), lir::Role::kUse); }
  OperandId use_late(const Node* node) { return add_operand(value_of(node), lir::Role::kLateUse); }
  OperandId use_any(const Node* node) { return add_operand(value_of(node), lir::Role::kAnyUse); }
  OperandId use_in(const Node* node, Register reg) {
    return add_operand(value_of(node), lir::Role::kFixedUse, reg);
  }
  Source use_or_immediate(const Node* node, lir::Role role);
  OperandId define(const Node* node, Register fixed = Register::kNone) {
    return add_operand(value_of(node), lir::Role::kDef, fixed);
  }
  OperandId define_early(const Node* node) { return add_operand(value_of(node), lir::Role::kEarlyDef); }
  OperandId temporary(Register fixed = Register::kNone) {
    return add_operand(scratch_value_, lir::Role::kTemp, fixed);
  }
  // The instruction being declared carries the frame state of `site`.
  void use_state(const Node* site, lir::Safepoint safepoint = lir::Safepoint::kNone);
  // A result that arrives in a general register whatever its type. Call convert_arrivals() after emit().
  OperandId define_arrival(const Node* node, Register reg);
  void convert_arrivals();
  // Whether an int that arrives with anything in its upper half must have that cleared.
  bool needs_widening(const Node* node) const { return node->type == Type::kInt && is_read_wide_[node->id]; }

  template <typename Closure>
  void emit(Closure closure) {
    static_assert(std::is_trivially_destructible_v<Closure>);
    finish_instruction(
        [](const void* stored, CodeGenerator& g) { (*static_cast<const Closure*>(stored))(g); },
        graph_.make<Closure>(closure));
  }
  void finish_instruction(void (*run)(const void*, CodeGenerator&), const void* closure);

  // lower_arithmetic.cc
  void lower_arithmetic(const Node* node);
  void lower_add(const Node* node);
  void lower_binary(const Node* node);
  void lower_multiply(const Node* node);
  void lower_multiply_high(const Node* node);
  void lower_divide(const Node* node);
  void lower_shift(const Node* node);
  void lower_unary(const Node* node);
  void lower_floating(const Node* node);
  void lower_sign(const Node* node);
  void lower_convert(const Node* node);

  // lower_memory.cc
  Place place_of(const Node* node, lir::Role role = lir::Role::kUse);
  lir::ValueId address_of_object(const Node* object);
  bool can_check_implicitly(const Node* guard, const Node* access) const;
  void take_null_check();
  bool can_fold_load(const Node* load, const Node* user) const;
  void lower_load(const Node* node, const Node* value, Width width);
  void lower_store(const Node* node);
  void lower_class_of(const Node* node);
  void lower_barrier(const Node* node);
  void lower_compare_exchange(const Node* node);
  void lower_exchange(const Node* node);
  void lower_address_of(const Node* node);

  // lower_control.cc
  Test test_of(const Node* node);
  Test subtype_test(const Node* is_subtype, Condition condition);
  void lower_is_subtype(const Node* node);
  void lower_select(const Node* node);
  void lower_guard(const Node* node);
  void lower_terminator(const Node* node);
  void lower_switch(const Node* node);

  // lower_calls.cc
  void lower_call(const Node* node);
  void lower_runtime_call(const Node* node);
  void lower_leaf_call(const Node* node, x64::Entry entry);
  void lower_new_instance(const Node* node);
  void lower_new_array(const Node* node);
  void lower_monitor(const Node* node);
  void lower_poll(const Node* node);
  void lower_count(const Node* node);
  void lower_count_type(const Node* node);
  void lower_count_down(const Node* node);

  const Request& request_;
  Graph& graph_;
  LoweredGraph out_;
  lir::Function& function_;
  const std::vector<uint32_t> use_counts_;
  std::vector<bool> is_absorbed_;       // By node: its one user computes it.
  std::vector<bool> is_read_wide_;      // By node: some user may read all 64 bits of its register.
  std::vector<uint32_t> state_stamps_;  // By node: the last instruction whose state listed it, plus 1.
  lir::ValueId scratch_value_;

  // The instruction being declared.
  lir::Instruction instruction_;
  const Node* site_ = nullptr;

  const Node* null_check_ = nullptr;  // A guard that the next memory access performs by faulting.
  std::vector<std::pair<const Node*, lir::ValueId>> arrivals_;
  std::vector<std::pair<const Node*, lir::ValueId>> object_addresses_;  // Since the last safepoint.
};

inline Register register_of(abi::Gpr gpr) { return static_cast<Register>(gpr); }

}  // namespace bromo::compiler
