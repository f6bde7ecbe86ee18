#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "classfile/flow.h"
#include "support/result.h"

namespace bromo::classfile {

// A method's blocks, with a copy of each subroutine for every jsr that calls it.
//
// A call owns the blocks that it reaches and that its callers do not, so a jump or an exception into a
// caller's code leaves the subroutine. Where each ret goes is judged from the shape of the code alone. The
// verifier then proves it, on this same graph, so what inline_subroutines() emits is what was verified.
class ExpandedGraph {
 public:
  using CallIndex = uint32_t;  // 0 is the method itself.
  using NodeIndex = uint32_t;  // 0 is the entry. A call's nodes are consecutive.

  struct Node {
    BlockIndex block;
    CallIndex call;
    CallIndex callee = 0;  // If the block ends in a jsr.
  };

  struct Call {
    CallIndex caller = 0;
    uint32_t entry_bci = 0;
    uint32_t return_bci = 0;
    uint32_t depth = 0;
    NodeIndex entry = 0;
  };

  // The graph's instructions and targets must be well formed. Fails on recursion and on too much growth.
  static Result<ExpandedGraph, std::string> of(const BlockGraph& graph);

  std::span<const Node> nodes() const { return nodes_; }
  const Call& call(CallIndex index) const { return calls_[index]; }

  // Where control arrives when it goes to `bci` from within a call. Nothing, past the end of the code.
  std::optional<NodeIndex> node_at(CallIndex from, uint32_t bci) const;

  // The call that a ret through `local` ends: the innermost that begins by storing there, else the innermost.
  CallIndex call_ended_by_ret(CallIndex from, uint16_t local) const;

 private:
  explicit ExpandedGraph(const BlockGraph& graph);

  Result<void, std::string> expand(CallIndex call);
  Result<void, std::string> add_call(NodeIndex from, const Instruction& jsr);
  void add_node(CallIndex call, BlockIndex block);

  const BlockGraph* graph_;
  std::vector<Node> nodes_;
  std::vector<Call> calls_;
  std::vector<std::optional<NodeIndex>> own_nodes_;  // The method's, by block.
  std::unordered_map<uint64_t, NodeIndex> copies_;   // The subroutines', by call and block.
  size_t code_size_ = 0;
};

}  // namespace bromo::classfile
