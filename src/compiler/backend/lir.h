#pragma once

// The low-level form: SSA over virtual registers, in which an instruction is only what the register
// allocator must know about it. What it does is a closure that lowering keeps beside it.

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/location.h"

namespace bromo::compiler::lir {

using ValueId = uint32_t;
using BlockId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;

// In a general register, the upper half of a 32-bit value is zero if any user reads it.
enum class Type : uint8_t { kInt, kLong, kRef, kFloat, kDouble };

constexpr bool is_floating(Type type) { return type >= Type::kFloat; }
constexpr bool is_wide(Type type) { return type == Type::kLong || type == Type::kDouble; }

struct Value {
  Type type;
  bool is_constant = false;  // Has no definition and no slot.
};

// A run of elements in one of a function's arrays.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  template <typename Vector>
  auto of(Vector& vector) const {
    return std::span(vector.data() + begin, end - begin);
  }
};

enum class Role : uint8_t {
  kUse,       // Read before any result is written, so a result may share its register.
  kLateUse,   // Shares with no result.
  kAnyUse,    // Like kUse, but a slot will do.
  kFixedUse,  // A copy in a given register, which the instruction may destroy.
  kState,     // Needed only to deoptimise, so it can be anywhere. At a safepoint it is in its slot.
  kTemp,
  kEarlyDef,  // May be written before the inputs are read.
  kDef,
};

struct Operand {
  ValueId value;
  Role role;
  Register fixed = Register::kNone;  // For kFixedUse, and optional for temporaries and results.
  Location location;                 // The allocator's answer.

  bool is_input() const { return role <= Role::kState; }
  bool is_result() const { return role >= Role::kEarlyDef; }
};

enum class Safepoint : uint8_t {
  kNone,
  kSlowPath,  // Rarely calls out, and then saves and restores the live registers. Results are early.
  kCall,      // Destroys every register. All its operands but the state are fixed.
};

struct Move {
  ValueId value;
  Location from;
  Location to;
  bool is_swap = false;  // Exchanges two general registers.
};

// A register that a slow path must look after.
struct SavedRegister {
  ValueId value;
  Register reg;
  bool store;   // The slot does not hold the value yet.
  bool reload;  // The value is needed afterwards.
  Location slot = Location::home();
};

struct Instruction {
  Range operands;  // A result prefers the register of the first input.
  Safepoint safepoint = Safepoint::kNone;
  RegisterSet destroyed;  // Besides the fixed registers of its operands.

  // The allocator's answers.
  Range moves;  // Done in order, just before the instruction. They may change the flags.
  Range saved;
  Range reference_slots;
};

struct Phi {
  ValueId value;
  uint32_t first_input;  // In Function::phi_inputs, one for each predecessor.
  Location location;     // Nowhere if the phi is never used.
};

// A block's last instruction is its jump, and has no result. There are no critical edges, and the jump
// into a block with several predecessors has no operands.
struct Block {
  Range instructions;
  Range phis;
  Range predecessors;  // In Function::edges.
  Range successors;
  float frequency = 1;  // For each entry to the function.
  uint16_t loop_depth = 0;
  // Entered by an exception from the last safepoint of its one predecessor, with every register lost.
  bool is_landing_pad = false;
};

struct Function {
  std::vector<Block> blocks;  // In reverse postorder.
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<Value> values;
  std::vector<Phi> phis;
  std::vector<ValueId> phi_inputs;
  std::vector<BlockId> edges;

  // The allocator's answers.
  std::vector<Move> moves;
  std::vector<SavedRegister> saved;
  std::vector<uint32_t> reference_slots;
  std::vector<uint32_t> slots;  // By value, for those that are ever stored.
  uint32_t slot_count = 0;

  ValueId add_value(Type type, bool is_constant = false) {
    values.push_back({type, is_constant});
    return values.size() - 1;
  }
  std::span<const BlockId> predecessors(BlockId block) const { return blocks[block].predecessors.of(edges); }
  std::span<const BlockId> successors(BlockId block) const { return blocks[block].successors.of(edges); }

  // What `phi`, which belongs to `block`, receives from `predecessor`.
  ValueId input_from(const Phi& phi, BlockId block, BlockId predecessor) const {
    uint32_t index = 0;
    while (predecessors(block)[index] != predecessor) ++index;
    return phi_inputs[phi.first_input + index];
  }
};

}  // namespace bromo::compiler::lir
