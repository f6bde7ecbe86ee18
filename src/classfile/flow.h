#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/slot_set.h"

// Analyses of verified code without subroutines. They keep the Code's views, and once built they are
// immutable, so threads may share them. A query's cost does not grow with the length of the method.
namespace bromo::classfile {

using BlockIndex = uint32_t;

// Straight-line code under one set of handlers. Calls and instructions that may throw do not end a block.
struct BasicBlock {
  uint32_t start = 0;
  uint32_t last = 0;                       // The last instruction's bci.
  uint32_t end = 0;                        // Exclusive.
  std::span<const BlockIndex> successors;  // Distinct, and without exception edges.
  std::span<const uint16_t> handlers;  // Indices into Code::handlers, in order, up to the first catch-all.
  uint32_t predecessor_count = 0;      // Reachable blocks that list this among their successors.
  bool is_reachable = false;
  bool is_handler = false;
  bool is_loop_header = false;  // Entered, perhaps by an exception, from no earlier in reverse post-order.
};

// Each block has an edge to every handler over it, so the analyses take time in proportion to the lengths of
// all handlers' ranges together. Code past this limit is refused. A method of the greatest length may lie
// under 512 handlers, and 4,000 try statements may nest.
inline constexpr size_t kMaxGuardedBytes = size_t{1} << 25;
size_t guarded_bytes(const Code& code);

class BlockGraph {
 public:
  explicit BlockGraph(const Code& code);
  BlockGraph(const BlockGraph&) = delete;
  BlockGraph(BlockGraph&&) = default;

  const Code& code() const { return code_; }
  std::span<const BasicBlock> blocks() const { return blocks_; }  // In the order of the code.
  const BasicBlock& operator[](BlockIndex index) const { return blocks_[index]; }
  BlockIndex block_at(uint32_t bci) const { return block_of_bci_[bci]; }  // The one that contains it.
  BlockIndex handler_block(uint16_t handler_index) const {
    return block_at(code_.handlers[handler_index].handler);
  }
  Instructions instructions(const BasicBlock& block) const {
    return {code_.bytecode, block.start, block.end};
  }

  // The reachable blocks, following exception edges too.
  std::span<const BlockIndex> reverse_post_order() const { return order_; }

 private:
  void find_blocks();
  void link_successors();
  void link_handlers();
  void order_blocks();

  Code code_;
  std::vector<BasicBlock> blocks_;
  std::vector<uint16_t> block_of_bci_;
  std::vector<BlockIndex> successors_;
  std::vector<uint16_t> handlers_;
  std::vector<BlockIndex> order_;
};

// The locals that may yet be read, by a handler too. A long or double counts as the first of its slots.
class Liveness {
 public:
  enum class Of : uint8_t { kAllLocals, kReferences };

  explicit Liveness(const BlockGraph& graph, Of kind = Of::kAllLocals);

  SlotSet live_at(uint32_t bci) const;  // Before the instruction there.

 private:
  // A few instructions within a block. Queries start from the nearest end of one.
  struct Stretch {
    uint32_t start = 0;
    uint32_t end = 0;
    BlockIndex block = 0;
    SlotSet live_after;
  };

  void step_back(const Stretch& stretch, uint32_t bci, SlotSet& live) const;

  std::span<const uint8_t> bytecode_;
  Of kind_;
  std::vector<Stretch> stretches_;
  std::vector<SlotSet> live_in_handlers_;  // For each block.
};

// The slots that an instruction pops and pushes.
struct StackEffect {
  uint32_t popped = 0;
  uint32_t pushed = 0;
  bool pushes_reference = false;  // Not meaningful for pop, dup and swap.
};

StackEffect stack_effect(const ClassFile& file, const Instruction& instruction);

// An interpreter frame before an instruction, whose operands are still on the stack. Slot 0 is the deepest.
struct FrameMap {
  SlotSet local_references;  // Only the live ones: the others may hold anything.
  SlotSet stack_references;
  uint32_t stack_depth = 0;
};

class FrameMaps {
 public:
  FrameMaps(const ClassFile& file, const Code& code);
  FrameMaps(const ClassFile& file, const BlockGraph& graph);

  FrameMap at(uint32_t bci) const;  // The instruction must be reachable.

 private:
  struct Stack {
    uint32_t bci = 0;
    uint32_t depth = 0;
    SlotSet references;
  };

  void step(const Instruction& instruction, Stack& stack) const;

  const ClassFile* file_;
  std::span<const uint8_t> bytecode_;
  Liveness live_references_;
  std::vector<Stack> checkpoints_;  // By bci: each block's start, and every few instructions within it.
};

}  // namespace bromo::classfile
