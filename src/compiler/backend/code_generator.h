#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "compiler/backend/block_layout.h"
#include "compiler/backend/lowered_graph.h"
#include "compiler/backend/machine_code.h"
#include "compiler/backend/state_recorder.h"
#include "support/result.h"
#include "x64/macro_assembler.h"

namespace bromo::compiler {

using x64::Cc;
using x64::Label;
using x64::Reach;

// Names an operand, before it has a location.
enum class OperandId : uint32_t { kNone = UINT32_MAX };

// A register or a frame slot, for instructions that take either.
class RegisterOrSlot {
 public:
  explicit RegisterOrSlot(const Xbyak::Reg& reg) : reg_(reg), slot_(0, false, Xbyak::RegExp()) {}
  explicit RegisterOrSlot(const Xbyak::Address& slot) : slot_(slot) {}

  const Xbyak::Operand& operator*() const {
    return reg_.isNone() ? static_cast<const Xbyak::Operand&>(slot_) : reg_;
  }

 private:
  Xbyak::Reg reg_;
  Xbyak::Address slot_;
};

// Runs the emitters of an allocated function in layout order, and records what the runtime must know.
class CodeGenerator final : public x64::MacroAssembler {
 public:
  CodeGenerator(const Request& request, const LoweredGraph& lowered, MachineCode& code);

  Result<void, Bailout> run();

  // Operands. gpr() and any() are as wide as the value.
  Location location(OperandId id) const { return operand(id).location; }
  Xbyak::Reg32 r32(OperandId id) const { return Xbyak::Reg32(location(id).index()); }
  Xbyak::Reg64 r64(OperandId id) const { return Xbyak::Reg64(location(id).index()); }
  Xbyak::Reg32e gpr(OperandId id) const { return general(location(id), type_of(id)); }
  Xbyak::Xmm xmm(OperandId id) const { return vector(location(id)); }
  RegisterOrSlot any(OperandId id) const { return register_or_slot(location(id), type_of(id)); }
  bool same(OperandId a, OperandId b) const { return location(a) == location(b); }
  // Makes no code if the two are in one place.
  void copy(OperandId to, OperandId from) { move(type_of(to), location(from), location(to)); }

  // Control flow.
  Label& label_of(const Block* block) { return block_labels_[layout_.targets[block->id]]; }
  bool comes_next(const Block* block) const { return layout_.targets[block->id] == next_block_; }
  void jump_to(const Block* block);
  void enter_frame();
  void leave_frame();
  // At an OSR entry, the interpreter's frame stays, as the upper part of the compiled one.
  Xbyak::RegExp interpreter_local(uint32_t index) const;

  // A way out to the interpreter, with the current instruction's frame state.
  Label& exit(const Trap& trap);
  Label& exit_without_blame() { return exit({request_.method, 0, TrapReason::kInterpret}); }
  // If the current instruction stands in for a null check, the next machine instruction is what faults.
  void mark_access();
  // Follows each call that is a safepoint.
  void record_call();
  // Rarely run code that belongs to the current instruction. It must end in a jump or a throw.
  Label& out_of_line(std::function<void()> emit);
  // The same, for code that reaches a safepoint: it runs with the live registers saved, then goes to `done`.
  Label& slow_path(Label& done, std::function<void()> emit);

  // Notes that the last instruction, but for `bytes_after` at its end, ends with a relocated field.
  void relocate(Relocation::Kind kind, int32_t addend = 0, uint32_t bytes_after = 0);
  void class_id_emitted(const Class& type) override;
  void load_class_id(const Xbyak::Reg32& result, const Class& type);

 private:
  struct Handler {
    uint32_t call_site;
    const Label* label;
  };
  struct ImplicitCheck {
    uint32_t offset;
    const Label* exit;
  };

  const lir::Operand& operand(OperandId id) const { return function_.operands[static_cast<uint32_t>(id)]; }
  lir::Type type_of(OperandId id) const { return function_.values[operand(id).value].type; }
  const Node& site() const { return *lowered_.emitters[current_].site; }

  static Xbyak::Reg32e general(Location location, lir::Type type) {
    return Xbyak::Reg32e(static_cast<int>(location.index()), lir::is_wide(type) ? 64 : 32);
  }
  static Xbyak::Xmm vector(Location location) {
    return Xbyak::Xmm(static_cast<int>(location.index()) - index_of(Register::kXmm0));
  }
  Xbyak::Address slot(Location location, lir::Type type) const;
  RegisterOrSlot register_or_slot(Location location, lir::Type type) const;

  void plan_frame();
  bool is_empty(lir::BlockId block) const;
  void emit_block(lir::BlockId block);
  void emit_move(const lir::Move& move);
  void move(lir::Type type, Location from, Location to);
  void load_constant(const Node& constant, lir::Type type, Location to);
  void load_number(int64_t bits, lir::Type type, Location to);
  void emit_exits();

  const Request& request_;
  const LoweredGraph& lowered_;
  const lir::Function& function_;
  MachineCode& code_;
  StateRecorder states_;
  lir::BlockLayout layout_;
  std::vector<Label> block_labels_;
  std::deque<Label> exit_labels_;
  std::vector<Handler> handlers_;
  std::vector<ImplicitCheck> implicit_checks_;
  uint32_t own_frame_size_ = 0;
  bool has_safepoints_ = false;
  lir::BlockId next_block_ = 0;
  uint32_t current_ = 0;  // The instruction being emitted.
};

}  // namespace bromo::compiler
