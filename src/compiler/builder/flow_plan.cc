#include "compiler/builder/flow_plan.h"

#include <algorithm>
#include <utility>

#include "compiler/builder/value_types.h"
#include "compiler/ir/analysis.h"

namespace bromo::compiler {

using classfile::BasicBlock;
using classfile::BlockIndex;
using classfile::Instruction;
using classfile::LocalUse;
using classfile::Opcode;

template <typename Each>
void FlowPlan::for_each_successor(BlockIndex block, Each each) const {
  for (BlockIndex successor : blocks_[block].successors) each(successor);
  for (uint16_t handler : blocks_[block].handlers) each(blocks_.handler_block(handler));
}

FlowPlan::FlowPlan(const classfile::Code& code, std::optional<uint16_t> osr_bci)
    : blocks_(code), liveness_(blocks_) {
  auto is_header = [](const BasicBlock& block) { return block.is_loop_header; };
  if (osr_bci) {
    BlockIndex entry = blocks_.block_at(*osr_bci);
    if (blocks_[entry].start != *osr_bci) return;
    plan_from(0, entry);
    plan_from(entry, std::nullopt);
  } else if (std::any_of(blocks_.blocks().begin(), blocks_.blocks().end(), is_header)) {
    plan_from(0, std::nullopt);
  } else {
    visit_by_key_.resize(blocks_.blocks().size());
    visits_.resize(blocks_.reverse_post_order().size());
    for (uint32_t i = 0; i < visits_.size(); ++i) {
      visits_[i].block = blocks_.reverse_post_order()[i];
      visit_by_key_[visits_[i].block] = i;
    }
  }
}

uint32_t FlowPlan::unfinished_after_edge(uint32_t unfinished, BlockIndex to) const {
  for (uint32_t i = 0; i < unfinished; ++i) {
    if (to == enclosing_[i].header || !enclosing_[i].members[to]) return i;
  }
  return unfinished;
}

uint32_t FlowPlan::follow(const Visit& from, BlockIndex to) const {
  return visit_by_key_[key_of(to, unfinished_after_edge(from.unfinished, to))];
}

// Lets the IR's analysis order a graph of empty blocks. Given an OSR entry, it only notes the loops around
// it.
void FlowPlan::plan_from(BlockIndex entry, std::optional<BlockIndex> osr_entry) {
  Graph shape;
  std::vector<Block*> by_key(key_of(0, enclosing_.size() + 1));
  std::vector<std::pair<BlockIndex, uint32_t>> found;
  auto reach = [&](BlockIndex block, uint32_t unfinished) {
    Block*& reached = by_key[key_of(block, unfinished)];
    if (reached == nullptr) {
      reached = shape.new_block();
      found.emplace_back(block, unfinished);
    }
    return reached;
  };
  reach(entry, enclosing_.size());
  for (size_t i = 0; i < found.size(); ++i) {
    BlockIndex block = found[i].first;
    uint32_t unfinished = found[i].second;
    for_each_successor(block, [&](BlockIndex to) {
      link(by_key[key_of(block, unfinished)], reach(to, unfinished_after_edge(unfinished, to)));
    });
  }
  if (!analyze_control_flow(shape)) return;

  std::vector<Visit> visits(found.size());
  visit_by_key_.resize(by_key.size());
  for (auto [block, unfinished] : found) {
    const Block* node = by_key[key_of(block, unfinished)];
    visits[node->id].block = block;
    visits[node->id].unfinished = unfinished;
    visits[node->id].is_loop_header = node->is_loop_header();
    visit_by_key_[key_of(block, unfinished)] = node->id;
    if (node->loop == nullptr) continue;
    classfile::SlotSet assigned;
    for (Instruction instruction : blocks_.instructions(blocks_[block])) {
      LocalUse use = instruction.info().local_use;
      if (use == LocalUse::kStore || use == LocalUse::kIncrement) assigned.add(instruction.local_index());
    }
    for (Loop* loop = node->loop; loop != nullptr; loop = loop->parent) {
      visits[loop->header->id].assigned.add_all(assigned);
    }
  }
  if (!osr_entry) {
    visits_ = std::move(visits);
    return;
  }
  const Block* osr_node = by_key[*osr_entry];
  for (const Loop* loop : shape.loops()) {
    if (!loop->contains(osr_node) || loop->header == osr_node) continue;
    enclosing_.push_back({visits[loop->header->id].block, std::vector<bool>(blocks_.blocks().size())});
    for (const Block* member : loop->blocks) enclosing_.back().members[visits[member->id].block] = true;
  }
}

// Verified code reads a live local with one type, so the first read that can see it tells.
Type FlowPlan::type_of_local(uint32_t local, BlockIndex at) const {
  std::vector<bool> seen(blocks_.blocks().size());
  std::vector<BlockIndex> work{at};
  while (!work.empty()) {
    BlockIndex index = work.back();
    work.pop_back();
    const BasicBlock& block = blocks_[index];
    if (seen[index] || !liveness_.live_at(block.start).contains(local)) continue;
    seen[index] = true;
    bool overwritten = false;
    for (Instruction instruction : blocks_.instructions(block)) {
      LocalUse use = instruction.info().local_use;
      if (use == LocalUse::kNone || instruction.local_index() != local) continue;
      if (use == LocalUse::kIncrement) return Type::kInt;
      if (use == LocalUse::kLoad) return type_of(instruction.info().local_type);
      overwritten = true;
      break;
    }
    for (uint16_t handler : block.handlers) work.push_back(blocks_.handler_block(handler));
    if (!overwritten) work.insert(work.end(), block.successors.begin(), block.successors.end());
  }
  return Type::kVoid;
}

uint32_t FlowPlan::locks_held(BlockIndex at) const {
  std::vector<std::optional<uint32_t>> held(blocks_.blocks().size());
  held[0] = 0;
  for (BlockIndex index : blocks_.reverse_post_order()) {
    uint32_t count = held[index].value_or(0);
    for (uint16_t handler : blocks_[index].handlers) {
      std::optional<uint32_t>& in_handler = held[blocks_.handler_block(handler)];
      if (!in_handler) in_handler = count;
    }
    for (Instruction instruction : blocks_.instructions(blocks_[index])) {
      if (instruction.opcode() == Opcode::kMonitorenter) ++count;
      if (instruction.opcode() == Opcode::kMonitorexit && count > 0) --count;
    }
    for (BlockIndex successor : blocks_[index].successors) held[successor] = count;
  }
  return held[at].value_or(0);
}

}  // namespace bromo::compiler
