// Liveness and frame maps.
//
// Verified code loads a local with aload only where it holds a reference on every path. So a local that some
// path will aload before storing to it holds a reference now, and liveness alone finds the collector's roots.
#include "classfile/flow.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/worklist.h"
#include "support/check.h"

namespace bromo::classfile {
namespace {

constexpr unsigned kStretchLength = 32;  // Instructions that a query steps over, at most.

// Each block's reachable predecessors, over both kinds of edge. A handler's are kept as ranges of blocks.
class Predecessors {
 public:
  explicit Predecessors(const BlockGraph& graph) : graph_(graph), last_range_(graph.blocks().size(), kNone) {
    for (const BlockIndex from : graph.reverse_post_order()) {
      for (const BlockIndex to : graph[from].successors) add(from, from, to);
    }
    for (const ExceptionHandler& entry : graph.code().handlers)
      add(graph.block_at(entry.start), graph.block_at(entry.end - 1), graph.block_at(entry.handler));
  }

  template <typename Visit>
  void for_each(BlockIndex block, Visit visit) const {
    for (uint32_t index = last_range_[block]; index != kNone; index = ranges_[index].previous) {
      for (BlockIndex from = ranges_[index].first; from <= ranges_[index].last; ++from) {
        if (graph_[from].is_reachable) visit(from);
      }
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Range {
    BlockIndex first;
    BlockIndex last;
    uint32_t previous;
  };

  void add(BlockIndex first, BlockIndex last, BlockIndex to) {
    ranges_.push_back({first, last, last_range_[to]});
    last_range_[to] = static_cast<uint32_t>(ranges_.size() - 1);
  }

  const BlockGraph& graph_;
  std::vector<uint32_t> last_range_;
  std::vector<Range> ranges_;
};

// The last of `items`, which are sorted by `key`, whose key is at most `bci`.
template <typename T>
const T& last_at_or_before(const std::vector<T>& items, uint32_t T::*key, uint32_t bci) {
  return *(std::partition_point(items.begin(), items.end(), [&](const T& item) { return item.*key <= bci; }) -
           1);
}

StackEffect effect_of_value(uint32_t popped, ValueType pushed) {
  return {popped, slot_count(pushed), pushed == ValueType::kReference};
}

}  // namespace

Liveness::Liveness(const BlockGraph& graph, Of kind)
    : bytecode_(graph.code().bytecode), kind_(kind), live_in_handlers_(graph.blocks().size()) {
  const size_t block_count = graph.blocks().size();
  std::vector<size_t> first_stretch;
  for (BlockIndex block = 0; block < block_count; ++block) {
    first_stretch.push_back(stretches_.size());
    unsigned count = 0;
    for (const Instruction instruction : graph.instructions(graph[block])) {
      if (count++ % kStretchLength == 0) stretches_.push_back({instruction.bci(), 0, block, {}});
      stretches_.back().end = instruction.next_bci();
    }
  }
  first_stretch.push_back(stretches_.size());

  // The worklist holds positions in post-order, so that blocks mostly follow their successors.
  const std::vector<BlockIndex> order(graph.reverse_post_order().rbegin(), graph.reverse_post_order().rend());
  std::vector<uint32_t> position(block_count);
  Worklist worklist;
  for (uint32_t i = 0; i < order.size(); ++i) {
    position[order[i]] = i;
    worklist.add(i);
  }
  const Predecessors predecessors(graph);
  std::vector<SlotSet> live_in(block_count);
  while (!worklist.empty()) {
    const BlockIndex block = order[worklist.take()];
    for (const uint16_t handler : graph[block].handlers)
      live_in_handlers_[block].add_all(live_in[graph.handler_block(handler)]);
    SlotSet live;
    for (const BlockIndex successor : graph[block].successors) live.add_all(live_in[successor]);
    for (size_t i = first_stretch[block + 1]; i-- > first_stretch[block];) {
      stretches_[i].live_after = live;
      step_back(stretches_[i], stretches_[i].start, live);
    }
    if (live_in[block].add_all(live))
      predecessors.for_each(block, [&](BlockIndex from) { worklist.add(position[from]); });
  }
}

// Takes `live` from the end of the stretch back to `bci`.
void Liveness::step_back(const Stretch& stretch, uint32_t bci, SlotSet& live) const {
  std::array<uint16_t, kStretchLength> uses;
  size_t count = 0;
  for (const Instruction instruction : Instructions(bytecode_, bci, stretch.end)) {
    if (instruction.info().local_use != LocalUse::kNone)
      uses[count++] = static_cast<uint16_t>(instruction.bci());
  }
  while (count > 0) {
    const Instruction instruction(bytecode_, uses[--count]);
    const OpcodeInfo& info = instruction.info();
    const uint32_t local = instruction.local_index();
    if (info.local_use == LocalUse::kStore) {
      live.remove(local);
      if (is_wide(info.local_type)) live.remove(local + 1);
    } else if (kind_ == Of::kAllLocals || info.local_type == ValueType::kReference) {
      live.add(local);
    }
  }
  live.add_all(live_in_handlers_[stretch.block]);
}

SlotSet Liveness::live_at(uint32_t bci) const {
  const Stretch& stretch = last_at_or_before(stretches_, &Stretch::start, bci);
  SlotSet live = stretch.live_after;
  step_back(stretch, bci, live);
  return live;
}

StackEffect stack_effect(const ClassFile& file, const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  if (info.has_fixed_effect) return {info.popped_slots, info.pushed_slots, info.pushes[0] == 'A'};
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kMultianewarray)
    return effect_of_value(instruction.dimensions(), ValueType::kReference);
  if (opcode <= Opcode::kLdc2W) return effect_of_value(0, file.loadable_type(instruction.constant_index()));

  const std::string_view descriptor = file.descriptor_of(instruction.constant_index());
  if (is_invoke(opcode)) {
    const MethodDescriptor callee(descriptor);
    return effect_of_value(callee.parameter_slots() + (invoke_has_receiver(opcode) ? 1 : 0),
                           callee.return_type());
  }
  const ValueType type = value_type_of(descriptor[0]);
  const uint32_t receiver = opcode == Opcode::kGetfield || opcode == Opcode::kPutfield ? 1 : 0;
  if (opcode == Opcode::kGetfield || opcode == Opcode::kGetstatic) return effect_of_value(receiver, type);
  return effect_of_value(receiver + slot_count(type), ValueType::kVoid);
}

FrameMaps::FrameMaps(const ClassFile& file, const Code& code) : FrameMaps(file, BlockGraph(code)) {}

FrameMaps::FrameMaps(const ClassFile& file, const BlockGraph& graph)
    : file_(&file), bytecode_(graph.code().bytecode), live_references_(graph, Liveness::Of::kReferences) {
  // A stack map may join a reference and a number into a slot that nothing can use. It is then no root.
  std::vector<std::optional<Stack>> on_entry(graph.blocks().size());
  Worklist worklist;
  const auto reach = [&](BlockIndex block, const Stack& stack) {
    if (!on_entry[block]) {
      on_entry[block] = stack;
    } else if (!on_entry[block]->references.retain_all(stack.references)) {
      return;
    }
    worklist.add(block);
  };
  Stack with_exception{0, 1, {}};
  with_exception.references.add(0);

  reach(0, Stack{});
  while (!worklist.empty()) {
    const BlockIndex block = worklist.take();
    for (const uint16_t handler : graph[block].handlers) reach(graph.handler_block(handler), with_exception);
    Stack stack = *on_entry[block];
    for (const Instruction instruction : graph.instructions(graph[block])) step(instruction, stack);
    for (const BlockIndex successor : graph[block].successors) reach(successor, stack);
  }

  for (BlockIndex block = 0; block < on_entry.size(); ++block) {
    if (!on_entry[block]) continue;
    Stack& stack = *on_entry[block];
    const bool is_short = graph[block].end - graph[block].start <= kStretchLength;
    unsigned count = 0;
    for (const Instruction instruction : graph.instructions(graph[block])) {
      stack.bci = instruction.bci();
      if (count++ % kStretchLength == 0) checkpoints_.push_back(stack);
      if (is_short) break;
      step(instruction, stack);
    }
  }
}

void FrameMaps::step(const Instruction& instruction, Stack& stack) const {
  const StackEffect effect = stack_effect(*file_, instruction);
  BROMO_CHECK(effect.popped <= stack.depth);
  const uint32_t base = stack.depth - effect.popped;
  stack.depth = base + effect.pushed;

  std::array<bool, 4> popped{};
  for (uint32_t i = 0; i < effect.popped; ++i) {
    if (i < popped.size()) popped[i] = stack.references.contains(base + i);
    stack.references.remove(base + i);
  }
  if (effect.pushes_reference) {
    stack.references.add(base);
  } else if (is_between(instruction.opcode(), Opcode::kDup, Opcode::kSwap)) {
    for (uint32_t i = 0; i < effect.pushed; ++i)
      stack.references.set(base + i, popped[instruction.info().pushes[i] - '0']);
  }
}

FrameMap FrameMaps::at(uint32_t bci) const {
  Stack stack = last_at_or_before(checkpoints_, &Stack::bci, bci);
  for (const Instruction instruction : Instructions(bytecode_, stack.bci, bci)) step(instruction, stack);
  return {live_references_.live_at(bci), std::move(stack.references), stack.depth};
}

}  // namespace bromo::classfile
