#include "compiler/backend/code_generator.h"

#include <algorithm>
#include <utility>

#include "abi/frames.h"
#include "compiler/backend/compiler_entries.h"
#include "compiler/vm_view.h"
#include "model/method_body.h"

namespace bromo::compiler {
namespace {

constexpr uint32_t kSlotSize = sizeof(abi::Slot);
// OSR entry and deoptimisation grow the stack without a check, into the margin below its limit.
constexpr size_t kMaxFrameSize = 16 * kKiB;
constexpr size_t kMaxCodeSize = 1 * kMiB;
constexpr float kAlignedLoopFrequency = 4;
constexpr Location kScratch = Register::kXmm15;

bool is_general(Location location) { return location.is_register() && compiler::is_general(location.reg()); }

Progress progress_of(const Node& site) {
  if (site.is(Op::kCall)) return site.type == Type::kRef ? Progress::kInCallForReference : Progress::kInCall;
  if (site.is(Op::kCountDown) && site.counter.offset == offsetof(Profile, iterations_until_hot))
    return Progress::kAtHotLoop;
  return site.is(Op::kMonitorEnter) ? Progress::kLocking : Progress::kNotStarted;
}

}  // namespace

CodeGenerator::CodeGenerator(const Request& request, const LoweredGraph& lowered, MachineCode& code)
    : MacroAssembler(4096 + 32 * lowered.emitters.size()),
      request_(request),
      lowered_(lowered),
      function_(lowered.function),
      code_(code),
      states_(lowered, code),
      block_labels_(function_.blocks.size()) {}

Result<void, Bailout> CodeGenerator::run() {
  plan_frame();
  if (own_frame_size_ > kMaxFrameSize) return Bailout{"frame too large"};
  layout_ = lir::lay_out_blocks(function_, [&](lir::BlockId block) { return is_empty(block); });
  for (size_t i = 0; i < layout_.order.size(); ++i) {
    next_block_ = i + 1 < layout_.order.size() ? layout_.order[i + 1] : UINT32_MAX;
    emit_block(layout_.order[i]);
  }
  emit_deferred();
  emit_exits();
  if (states_.largest_interpreted_size() > kMaxFrameSize) return Bailout{"interpreter frames too large"};
  if (offset() > kMaxCodeSize) return Bailout{"code too large"};
  BROMO_CHECK(Xbyak::GetError() == 0);

  for (const Handler& handler : handlers_) {
    code_.call_sites[handler.call_site].handler_offset = handler.label->position();
  }
  for (const ImplicitCheck& check : implicit_checks_) {
    code_.null_checks.push_back({check.offset, check.exit->position()});
  }
  code_.bytes.assign(getCode(), getCode() + offset());
  return {};
}

void CodeGenerator::plan_frame() {
  has_safepoints_ =
      std::any_of(function_.instructions.begin(), function_.instructions.end(),
                  [](const lir::Instruction& i) { return i.safepoint != lir::Safepoint::kNone; });
  const uint32_t slot_bytes = function_.slot_count * kSlotSize;
  if (request_.osr_bci) {
    own_frame_size_ = align_up(slot_bytes, 16);
    code_.frame_size = own_frame_size_ + abi::InterpreterFrame::size_for(request_.method->body().slot_count);
  } else if (has_safepoints_ || lowered_.calls_leaves || slot_bytes != 0) {
    code_.frame_size = own_frame_size_ = slot_bytes | sizeof(void*);
  }
}

void CodeGenerator::enter_frame() {
  if (own_frame_size_ != 0) sub(rsp, own_frame_size_);
  if (request_.osr_bci || !has_safepoints_) return;
  // The interpreter polls, or throws StackOverflowError, so that compiled code has no state here to describe.
  poll(defer([this] {
    leave_frame();
    jump_to_entry(entries::kInterpretCall);
  }));
}

void CodeGenerator::leave_frame() {
  if (code_.frame_size != 0) add(rsp, code_.frame_size);
}

Xbyak::RegExp CodeGenerator::interpreter_local(uint32_t index) const {
  return rsp + own_frame_size_ + abi::InterpreterFrame::size_for(index);
}

bool CodeGenerator::is_empty(lir::BlockId block) const {
  const lir::Range instructions = function_.blocks[block].instructions;
  if (instructions.end - instructions.begin != 1 || function_.successors(block).size() != 1) return false;
  const auto moves = function_.instructions[instructions.begin].moves.of(function_.moves);
  return std::all_of(moves.begin(), moves.end(), [](const lir::Move& move) { return move.from == move.to; });
}

void CodeGenerator::emit_block(lir::BlockId block) {
  if (request_.budget == Budget::kFull && function_.blocks[block].frequency >= kAlignedLoopFrequency &&
      layout_.starts_loop[block]) {
    align_to(16);
  }
  bind(block_labels_[block]);
  const lir::Range instructions = function_.blocks[block].instructions;
  for (current_ = instructions.begin; current_ < instructions.end; ++current_) {
    for (const lir::Move& move : function_.instructions[current_].moves.of(function_.moves)) emit_move(move);
    const Emitter& emitter = lowered_.emitters[current_];
    emitter.run(emitter.closure, *this);
  }
}

void CodeGenerator::jump_to(const Block* block) {
  if (!comes_next(block)) jump(label_of(block));
}

Xbyak::Address CodeGenerator::slot(Location location, lir::Type type) const {
  return (lir::is_wide(type) ? qword : dword)[rsp + size_t{location.index()} * kSlotSize];
}

RegisterOrSlot CodeGenerator::register_or_slot(Location location, lir::Type type) const {
  if (location.is_slot()) return RegisterOrSlot(slot(location, type));
  return is_general(location) ? RegisterOrSlot(general(location, type)) : RegisterOrSlot(vector(location));
}

void CodeGenerator::emit_move(const lir::Move& step) {
  if (step.from == step.to) return;
  const lir::Type type = function_.values[step.value].type;
  if (step.is_swap) {
    xchg(general(step.from, lir::Type::kLong), general(step.to, lir::Type::kLong));
  } else if (step.from.is_constant()) {
    load_constant(*lowered_.constants[step.value], type, step.to);
  } else {
    move(type, step.from, step.to);
  }
}

void CodeGenerator::move(lir::Type type, Location from, Location to) {
  if (from == to) return;
  const bool from_vector = from.is_register() && !is_general(from);
  const bool to_vector = to.is_register() && !is_general(to);
  if (from.is_slot() && to.is_slot()) {
    move(type, from, kScratch);
    move(type, kScratch, to);
  } else if (!from_vector && !to_vector) {
    mov(*register_or_slot(to, type), *register_or_slot(from, type));
  } else if (from_vector && to_vector) {
    vmovaps(vector(to), vector(from));
  } else if (!lir::is_wide(type)) {
    to_vector ? vmovd(vector(to), *register_or_slot(from, type))
              : vmovd(*register_or_slot(to, type), vector(from));
  } else if (to_vector) {
    from.is_slot() ? vmovq(vector(to), slot(from, type)) : vmovq(vector(to), general(from, type).cvt64());
  } else {
    to.is_slot() ? vmovq(slot(to, type), vector(from)) : vmovq(general(to, type).cvt64(), vector(from));
  }
}

void CodeGenerator::load_constant(const Node& constant, lir::Type type, Location to) {
  switch (constant.op) {
    case Op::kThread:
      mov(*register_or_slot(to, type), r15);
      break;
    case Op::kClassConstant:
      mov(*register_or_slot(to, type), static_cast<uint32_t>(constant.klass->id()));
      class_id_emitted(*constant.klass);
      break;
    case Op::kObjectConstant: {
      const Xbyak::Address root = dword[at_base(displacement_of(constant.object->slot))];
      if (kWeakRootRegion.contains(constant.object->slot)) log_slot(root.getRegExp());
      is_general(to) ? mov(general(to, type), root) : vmovd(vector(kScratch), root);
      relocate(Relocation::Kind::kRoot);
      if (!is_general(to)) move(type, kScratch, to);
      break;
    }
    default:
      load_number(lir::is_wide(type) ? constant.bits : static_cast<uint32_t>(constant.bits), type, to);
  }
}

void CodeGenerator::load_number(int64_t bits, lir::Type type, Location to) {
  if (is_general(to)) {
    const Xbyak::Reg64 reg = general(to, type).cvt64();
    bits == 0 ? xor_(reg.cvt32(), reg.cvt32()) : mov(reg, bits);
  } else if (to.is_slot()) {
    if (!lir::is_wide(type) || bits == static_cast<int32_t>(bits)) {
      mov(slot(to, type), static_cast<int32_t>(bits));
    } else {
      load_number(bits, type, kScratch);
      move(type, kScratch, to);
    }
  } else if (bits == 0) {
    vxorps(vector(to), vector(to), vector(to));
  } else {
    Label& literal = new_label();
    defer([this, bits, &literal] {
      align_to(sizeof(bits));
      bind(literal);
      dq(bits);
    });
    vmovq(vector(to), qword[rip + 0]);
    retarget(literal);
  }
}

Label& CodeGenerator::exit(const Trap& trap) {
  DeoptimizationData& data = code_.deoptimization;
  data.exits.push_back({states_.record(site().state), static_cast<uint32_t>(data.register_variables.size()),
                        displacement_of(trap.method), trap.bci, trap.reason, progress_of(site())});
  states_.record_registers(function_.instructions[current_].operands.of(function_.operands));
  return exit_labels_.emplace_back();
}

void CodeGenerator::emit_exits() {
  // Invalidation overwrites as many bytes after a call, even after one that never returns.
  for (uint32_t i = 0; i < DeoptimizationData::kExitSize; ++i) int3();
  if (exit_labels_.empty()) return;
  Label deoptimize;
  bind(deoptimize);
  jump_to_entry(entries::kDeoptimize);
  code_.deoptimization.first_exit_offset = offset();
  for (Label& label : exit_labels_) {
    bind(label);
    call_label(deoptimize);
  }
}

void CodeGenerator::mark_access() {
  if (lowered_.emitters[current_].site != nullptr) implicit_checks_.push_back({offset(), &exit(site().trap)});
}

void CodeGenerator::record_call() {
  const Node& node = site();
  const uint32_t index = code_.call_sites.size();
  BROMO_CHECK(index == 0 ||
              offset() - code_.call_sites.back().return_offset >= DeoptimizationData::kExitSize);
  code_.call_sites.push_back({offset(), CompiledCode::kNone, states_.record(node.state),
                              static_cast<uint32_t>(code_.reference_slots.size())});
  code_.deoptimization.call_progress.push_back(progress_of(node));
  const auto references = function_.instructions[current_].reference_slots.of(function_.reference_slots);
  code_.reference_slots.insert(code_.reference_slots.end(), references.begin(), references.end());

  if (!node.effects().throws) {
    // A poll or a lock throws so rarely that the graph has no path for it.
    handlers_.push_back({index, &exit_without_blame()});
  } else if (node.on_throw == OnThrow::kDeoptimize) {
    handlers_.push_back({index, &exit({request_.method, 0, TrapReason::kException})});
  } else if (node.on_throw == OnThrow::kEdge) {
    handlers_.push_back({index, &label_of(node.block->successors[1])});
  }
}

Label& CodeGenerator::out_of_line(std::function<void()> emit) {
  return defer([this, instruction = current_, emit = std::move(emit)] {
    current_ = instruction;
    emit();
  });
}

Label& CodeGenerator::slow_path(Label& done, std::function<void()> emit) {
  return defer([this, instruction = current_, &done, emit = std::move(emit)] {
    current_ = instruction;
    const auto registers = function_.instructions[instruction].saved.of(function_.saved);
    for (const lir::SavedRegister& saved : registers) {
      if (saved.store) move(function_.values[saved.value].type, saved.reg, saved.slot);
    }
    emit();
    for (const lir::SavedRegister& saved : registers) {
      if (saved.reload) move(function_.values[saved.value].type, saved.slot, saved.reg);
    }
    jump(done);
  });
}

void CodeGenerator::relocate(Relocation::Kind kind, int32_t addend, uint32_t bytes_after) {
  code_.relocations.push_back({offset() - bytes_after - uint32_t{sizeof(int32_t)}, kind, addend});
}

void CodeGenerator::class_id_emitted(const Class& type) {
  // Only the first class of the boot has an id small enough for a one-byte field, and that never varies.
  if (static_cast<uint32_t>(type.id()) > INT8_MAX) relocate(Relocation::Kind::kClassId);
}

void CodeGenerator::load_class_id(const Xbyak::Reg32& result, const Class& type) {
  mov(result, static_cast<uint32_t>(type.id()));
  class_id_emitted(type);
}

}  // namespace bromo::compiler
