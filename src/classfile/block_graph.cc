#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "classfile/flow.h"

namespace bromo::classfile {

size_t guarded_bytes(const Code& code) {
  size_t total = 0;
  for (const ExceptionHandler& entry : code.handlers) total += entry.end - entry.start;
  return total;
}

BlockGraph::BlockGraph(const Code& code) : code_(code) {
  find_blocks();
  link_successors();
  link_handlers();
  order_blocks();
}

void BlockGraph::find_blocks() {
  // Until it is numbered, block_of_bci_ marks where blocks start. Its last element takes marks past the end.
  const auto length = static_cast<uint32_t>(code_.bytecode.size());
  block_of_bci_.assign(length + 1, 0);
  const auto mark = [&](uint32_t bci) { block_of_bci_[std::min(bci, length)] = 1; };
  mark(0);
  for (const ExceptionHandler& entry : code_.handlers) {
    for (const uint16_t bci : {entry.start, entry.end, entry.handler}) mark(bci);
  }
  for (const Instruction instruction : Instructions(code_.bytecode)) {
    if (instruction.info().control == Control::kNext) continue;
    mark(instruction.next_bci());
    instruction.for_each_target(mark);
  }

  for (const Instruction instruction : Instructions(code_.bytecode)) {
    const uint32_t bci = instruction.bci();
    if (block_of_bci_[bci] != 0) blocks_.emplace_back().start = bci;
    blocks_.back().last = bci;
    blocks_.back().end = instruction.next_bci();
  }
  for (BlockIndex index = 0; index < blocks_.size(); ++index) {
    std::fill(&block_of_bci_[blocks_[index].start], &block_of_bci_[blocks_[index].end], index);
  }
}

void BlockGraph::link_successors() {
  constexpr BlockIndex kNobody = UINT32_MAX;
  std::vector<BlockIndex> last_linked_from(blocks_.size(), kNobody);
  std::vector<size_t> ends(blocks_.size());
  for (BlockIndex index = 0; index < blocks_.size(); ++index) {
    const auto link = [&](uint32_t bci) {
      if (bci >= code_.bytecode.size()) return;  // Unreachable code in an old file may run off the end.
      if (std::exchange(last_linked_from[block_at(bci)], index) != index)
        successors_.push_back(block_at(bci));
    };
    const Instruction last(code_.bytecode, blocks_[index].last);
    if (last.falls_through()) link(last.next_bci());
    last.for_each_target(link);
    ends[index] = successors_.size();
  }
  size_t start = 0;
  for (BlockIndex index = 0; index < blocks_.size(); start = ends[index++]) {
    blocks_[index].successors = std::span(successors_).subspan(start, ends[index] - start);
  }
}

// Sweeps over the ends of the ranges. Blocks between two of them share one list.
void BlockGraph::link_handlers() {
  if (code_.handlers.empty()) return;
  std::vector<std::pair<uint16_t, uint16_t>> boundaries;  // A bci, and the handler that starts or ends there.
  for (size_t index = 0; index < code_.handlers.size(); ++index) {
    boundaries.emplace_back(code_.handlers[index].start, index);
    boundaries.emplace_back(code_.handlers[index].end, index);
    blocks_[handler_block(index)].is_handler = true;
  }
  std::sort(boundaries.begin(), boundaries.end());

  std::set<uint16_t> active;
  std::vector<std::pair<size_t, size_t>> lists;  // Each block's range of handlers_.
  auto next = boundaries.begin();
  size_t start = 0;
  for (const BasicBlock& block : blocks_) {
    const auto first = next;
    for (; next != boundaries.end() && next->first <= block.start; ++next) {
      if (active.erase(next->second) == 0) active.insert(next->second);
    }
    if (next != first) {
      start = handlers_.size();
      for (const uint16_t index : active) {
        handlers_.push_back(index);
        if (code_.handlers[index].catch_type == 0) break;
      }
    }
    lists.emplace_back(start, handlers_.size() - start);
  }
  for (BlockIndex index = 0; index < blocks_.size(); ++index) {
    blocks_[index].handlers = std::span(handlers_).subspan(lists[index].first, lists[index].second);
  }
}

// Edges are taken last first, so that the order follows the code where it can and handlers come late.
void BlockGraph::order_blocks() {
  struct Visit {
    BlockIndex block;
    size_t edges_left;
  };
  std::vector<Visit> path;
  std::vector<bool> is_on_path(blocks_.size());
  const auto enter = [&](BlockIndex index) {
    BasicBlock& block = blocks_[index];
    if (is_on_path[index]) block.is_loop_header = true;
    if (std::exchange(block.is_reachable, true)) return;
    is_on_path[index] = true;
    path.push_back({index, block.successors.size() + block.handlers.size()});
  };

  if (!blocks_.empty()) enter(0);
  while (!path.empty()) {
    Visit& visit = path.back();
    const BasicBlock& block = blocks_[visit.block];
    if (visit.edges_left == 0) {
      is_on_path[visit.block] = false;
      order_.push_back(visit.block);
      path.pop_back();
    } else if (const size_t edge = --visit.edges_left; edge < block.successors.size()) {
      ++blocks_[block.successors[edge]].predecessor_count;
      enter(block.successors[edge]);
    } else {
      enter(handler_block(block.handlers[edge - block.successors.size()]));
    }
  }
  std::reverse(order_.begin(), order_.end());
}

}  // namespace bromo::classfile
