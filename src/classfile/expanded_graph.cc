#include "classfile/expanded_graph.h"

#include <cstdint>
#include <optional>
#include <string>

#include "support/format.h"

namespace bromo::classfile {
namespace {

constexpr uint32_t kMaxDepth = 64;

uint64_t key_of(ExpandedGraph::CallIndex call, BlockIndex block) { return uint64_t{call} << 32 | block; }

}  // namespace

ExpandedGraph::ExpandedGraph(const BlockGraph& graph)
    : graph_(&graph), calls_(1), own_nodes_(graph.blocks().size()) {}

Result<ExpandedGraph, std::string> ExpandedGraph::of(const BlockGraph& graph) {
  ExpandedGraph expanded(graph);
  // A caller comes before its callees, so it has claimed its blocks by the time that they look.
  for (CallIndex call = 0; call < expanded.calls_.size(); ++call) TRY(expanded.expand(call));
  return expanded;
}

Result<void, std::string> ExpandedGraph::expand(CallIndex call) {
  const Code& code = graph_->code();
  const auto reach = [&](uint32_t bci) {
    if (bci < code.bytecode.size() && !node_at(call, bci)) add_node(call, graph_->block_at(bci));
  };
  calls_[call].entry = static_cast<NodeIndex>(nodes_.size());
  add_node(call, graph_->block_at(calls_[call].entry_bci));
  for (NodeIndex node = calls_[call].entry; node < nodes_.size(); ++node) {
    if (code_size_ > UINT16_MAX)
      return std::string("Code exceeds 65535 bytes once its subroutines are inlined");
    const BasicBlock& block = (*graph_)[nodes_[node].block];
    const Instruction last(code.bytecode, block.last);
    if (last.info().control == Control::kJsr) {
      TRY(add_call(node, last));
      reach(block.end);
    } else {
      for (const BlockIndex successor : block.successors) reach((*graph_)[successor].start);
    }
    for (const uint16_t handler : block.handlers) reach(code.handlers[handler].handler);
  }
  return {};
}

Result<void, std::string> ExpandedGraph::add_call(NodeIndex from, const Instruction& jsr) {
  const CallIndex caller = nodes_[from].call;
  for (CallIndex active = caller; active != 0; active = calls_[active].caller) {
    if (calls_[active].entry_bci == jsr.target())
      return fmt::format("Recursive call to jsr entry at {}", jsr.bci());
  }
  if (calls_[caller].depth == kMaxDepth)
    return fmt::format("Subroutines are nested more than {} deep", kMaxDepth);
  nodes_[from].callee = static_cast<CallIndex>(calls_.size());
  calls_.push_back({caller, jsr.target(), jsr.next_bci(), calls_[caller].depth + 1});
  return {};
}

void ExpandedGraph::add_node(CallIndex call, BlockIndex block) {
  const auto node = static_cast<NodeIndex>(nodes_.size());
  nodes_.push_back({block, call});
  code_size_ += (*graph_)[block].end - (*graph_)[block].start;
  if (call == 0) {
    own_nodes_[block] = node;
  } else {
    copies_.emplace(key_of(call, block), node);
  }
}

std::optional<ExpandedGraph::NodeIndex> ExpandedGraph::node_at(CallIndex from, uint32_t bci) const {
  if (bci >= graph_->code().bytecode.size()) return std::nullopt;
  const BlockIndex block = graph_->block_at(bci);
  for (CallIndex call = from; call != 0; call = calls_[call].caller) {
    if (const auto copy = copies_.find(key_of(call, block)); copy != copies_.end()) return copy->second;
  }
  return own_nodes_[block];
}

ExpandedGraph::CallIndex ExpandedGraph::call_ended_by_ret(CallIndex from, uint16_t local) const {
  for (CallIndex call = from; call != 0; call = calls_[call].caller) {
    const Instruction first(graph_->code().bytecode, calls_[call].entry_bci);
    if (first.info().local_use == LocalUse::kStore && first.local_index() == local) return call;
  }
  return from;
}

}  // namespace bromo::classfile
