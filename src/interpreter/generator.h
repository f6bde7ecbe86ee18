#pragma once

// Writes the interpreter: one template of machine code for each opcode, each ending in its own jump to the
// next.
//
//   r13  the instruction being run; it advances only once the instruction can no longer throw
//   r14  the first free operand slot
//   rbp  the constant pool's entries
//   rbx  the ConstantEntry or Method at hand
//
// Operands always lie in the frame, so it can be scanned or abandoned at any point. A template that pushes a
// value also leaves it in rax, and dispatches through a second table, whose entries skip the load of the top
// operand. That takes the trip through memory out of a chain of operations, at no cost in templates.

#include <array>
#include <cstdint>
#include <initializer_list>

#include "classfile/bytecodes.h"
#include "interpreter/tables.h"
#include "x64/frame_assembler.h"

namespace bromo::interpreter {

using classfile::Opcode;
using x64::Address;
using x64::Cc;
using x64::Entry;
using x64::Label;
using x64::Reach;
using x64::Reg64;
using x64::RegExp;

class Generator : x64::FrameAssembler {
 public:
  Generator() : FrameAssembler(32 * kKiB) {}

  // Installs the code and fills tables().
  void generate();

 private:
  // generator.cc

  // Starts the template of an opcode that wants the top operand, of that many slots, in rax.
  void begin(Opcode opcode, unsigned top_slots = 0);
  // Gives `opcode` the template begun last, which must be for an instruction of the same length.
  void alias(Opcode opcode);
  // These three end a template, by running the next instruction or the one at r13.
  void next(unsigned popped_slots = 0);
  void push_and_next(unsigned popped_slots, unsigned pushed_slots);  // Pushes rax.
  void dispatch(unsigned step = 0, Top top = Top::kInMemory);

  RegExp operand(unsigned depth) const { return r14 - depth * kSlotSize; }  // 1 is the top slot.
  RegExp local(unsigned index) const { return rsp + kFirstSlot + index * kSlotSize; }
  RegExp local(Reg64 index) const { return rsp + index * kSlotSize + kFirstSlot; }
  void load_u2(Reg64 result, unsigned position = 1);
  void load_s4(Reg64 result, const RegExp& address);

  // Makes the frame describe the registers. Clobbers r10 and r11.
  void save_state();
  // The reverse. Clobbers rcx and rdx.
  void restore_state();
  // The frame is the function's second argument.
  template <typename Function>
  void call_with_frame(Function* function) {
    save_state();
    mov(rsi, rsp);
    call_runtime(function);
  }
  // Rare code that throws through `entry`, once `load_arguments` has set rsi and rdx.
  Label& throw_through(
      Entry entry, std::function<void()> load_arguments = [] {});

  // Loads into rbx the entry of the constant that the instruction names.
  void load_constant_entry();
  // The same, but resolves it unless its detail has that bit or, with no bit given, unless it has a target.
  void load_resolved_entry(uint32_t bit = 0);
  // Rare code that resolves the instruction into rbx, reloads the top operand, and goes on at `resolved`.
  Label& resolve_then(Label& resolved);
  void resolve();
  void test_detail(uint32_t bit);  // Into the carry flag.
  void load_target(Reg64 result);
  void load_named_class(Reg64 id);

  // value_templates.cc
  void emit_constants();
  void emit_locals();
  void emit_wide();
  void emit_shuffles();
  void emit_integer_arithmetic(Opcode add_opcode, Opcode shl_opcode, Opcode and_opcode, unsigned slots);
  void emit_division(Opcode opcode, unsigned slots, bool wants_remainder);
  void emit_floating_arithmetic(Opcode add_opcode, unsigned slots);
  void emit_conversions();
  void emit_comparisons();

  // control_templates.cc
  void emit_entries();
  void emit_resume_points();
  void emit_branches();
  void emit_switches();
  void emit_returns();
  void branch_if(Cc condition, unsigned popped_slots);
  void take_branch();      // By the instruction's 16-bit offset.
  void take_branch_rcx();  // By the offset in rcx.
  void narrow_result();
  void leave_method();

  // object_templates.cc
  void emit_array_accesses();
  void emit_field_read(Opcode opcode);
  void emit_field_write(Opcode opcode);
  void emit_allocations();
  void emit_type_checks();
  void emit_monitors();
  void check_index();
  void load_value(ValueType type, const RegExp& address);
  void store_value(ValueType type, const RegExp& address);
  void load_static_holder(Reg64 mirror);
  // Emits `access` once for each group of types, for the field whose entry is in rbx.
  void for_field_type(std::initializer_list<std::initializer_list<ValueType>> groups,
                      const std::function<void(ValueType)>& access);

  // call_templates.cc
  void emit_invokes();
  void emit_invoke_virtual();
  void emit_invoke_interface();
  void emit_invoke_dynamic();
  void pop_arguments();
  void take_linked_call();
  void invoke();

  struct Template {
    std::array<uint32_t, 2> start{};  // By Top.
  };

  std::array<Template, 256> templates_{};
  Opcode current_ = Opcode::kNop;
  unsigned top_slots_ = 0;
  unsigned length_ = 0;

  Label entry_;
  Label interpret_call_;
  Label execute_;
  Label after_invoke_;
  Label catch_;
  Label null_fault_;
  Label poll_;       // Goes on at r13.
  Label warm_loop_;  // Likewise.
};

// The opcode so many after `first`, in a family that the instruction set lists in a regular order.
constexpr Opcode operator+(Opcode first, unsigned distance) {
  return static_cast<Opcode>(static_cast<unsigned>(first) + distance);
}

}  // namespace bromo::interpreter
