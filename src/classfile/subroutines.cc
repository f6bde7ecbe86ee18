// Lays the nodes of an ExpandedGraph out as code. A jsr becomes aconst_null, which stands for the return
// address, and a jump to its copy of the subroutine. A ret becomes a jump back.
#include "classfile/subroutines.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/expanded_graph.h"
#include "classfile/flow.h"

namespace bromo::classfile {
namespace {

using NodeIndex = ExpandedGraph::NodeIndex;

constexpr size_t kMaxTableSize = UINT16_MAX;

Opcode negated(Opcode branch) {
  const Opcode first = branch >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq;
  return static_cast<Opcode>(static_cast<unsigned>(first) + ((branch - first) ^ 1));
}

class Inliner {
 public:
  Inliner(const BlockGraph& graph, const ExpandedGraph& expanded)
      : code_(graph.code()),
        graph_(graph),
        expanded_(expanded),
        order_(expanded.nodes().size()),
        places_(order_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), [nodes = expanded.nodes()](NodeIndex a, NodeIndex b) {
      return std::tie(nodes[a].call, nodes[a].block) < std::tie(nodes[b].call, nodes[b].block);
    });
  }

  Result<RewrittenCode, std::string> run() {
    // Each round that finds a jump out of reach makes it long for good, so this ends.
    do {
      emit_nodes();
      if (out_.bytecode.size() > kMaxTableSize)
        return std::string("Code exceeds 65535 bytes once its subroutines are inlined");
    } while (!patch_jumps());
    if (!emit_handlers() || guarded_bytes(out_.view()) > kMaxGuardedBytes)
      return std::string("Code has too many handlers once its subroutines are inlined");
    emit_debug_tables();
    out_.max_stack = code_.max_stack;
    out_.max_locals = code_.max_locals;
    return std::move(out_);
  }

 private:
  struct Place {
    uint32_t start = 0;
    uint32_t end = 0;  // Before any jump that only stands for falling through.
    bool has_long_jumps = false;
  };

  struct Jump {
    NodeIndex from;
    NodeIndex to;
    uint32_t origin;
    uint32_t operand;
    unsigned size;
  };

  uint32_t here() const { return static_cast<uint32_t>(out_.bytecode.size()); }
  const BasicBlock& block_of(NodeIndex node) const { return graph_[expanded_.nodes()[node].block]; }
  std::optional<NodeIndex> node_at(NodeIndex from, uint32_t bci) const {
    return expanded_.node_at(expanded_.nodes()[from].call, bci);
  }

  void emit(Opcode opcode) { out_.bytecode.push_back(static_cast<uint8_t>(opcode)); }
  void store(uint32_t at, uint32_t value, unsigned size) {
    for (unsigned i = 0; i < size; ++i)
      out_.bytecode[at + i] = static_cast<uint8_t>(value >> 8 * (size - 1 - i));
  }
  void emit_operand(uint32_t value, unsigned size) {
    out_.bytecode.resize(here() + size);
    store(here() - size, value, size);
  }
  void emit_offset(NodeIndex from, NodeIndex to, uint32_t origin, unsigned size) {
    jumps_.push_back({from, to, origin, here(), size});
    emit_operand(0, size);
  }

  void emit_nodes() {
    out_.bytecode.clear();
    jumps_.clear();
    for (size_t i = 0; i < order_.size(); ++i) {
      const NodeIndex node = order_[i];
      const BasicBlock& block = block_of(node);
      const Instruction last(code_.bytecode, block.last);
      places_[node].start = here();
      out_.bytecode.insert(out_.bytecode.end(), &code_.bytecode[block.start], &code_.bytecode[block.last]);
      emit_last(node, last);
      places_[node].end = here();
      const std::optional<NodeIndex> next = node_at(node, block.end);
      if (last.falls_through() && (i + 1 == order_.size() || next != order_[i + 1])) emit_goto(node, next);
    }
  }

  void emit_last(NodeIndex node, const Instruction& last) {
    const ExpandedGraph::Node& copy = expanded_.nodes()[node];
    switch (last.info().control) {
      case Control::kBranch:
        return emit_branch(node, last);
      case Control::kJump:
        return emit_goto(node, node_at(node, last.target()));
      case Control::kSwitch:
        return emit_switch(node, last);
      case Control::kJsr:
        emit(Opcode::kAconstNull);
        return emit_goto(node, expanded_.call(copy.callee).entry);
      case Control::kRet: {
        const ExpandedGraph::CallIndex ended = expanded_.call_ended_by_ret(copy.call, last.local_index());
        const ExpandedGraph::Call& call = expanded_.call(ended);
        return emit_goto(node, ended != 0 ? expanded_.node_at(call.caller, call.return_bci) : std::nullopt);
      }
      default:
        out_.bytecode.insert(out_.bytecode.end(), last.bytes().begin(), last.bytes().end());
    }
  }

  // Only code after a jsr that never returns can have nowhere to go, and it never runs.
  void emit_goto(NodeIndex from, std::optional<NodeIndex> to) {
    if (!to) return emit(Opcode::kAthrow);
    const bool is_long = places_[from].has_long_jumps;
    emit(is_long ? Opcode::kGotoW : Opcode::kGoto);
    emit_offset(from, *to, here() - 1, is_long ? 4 : 2);
  }

  void emit_branch(NodeIndex from, const Instruction& branch) {
    const NodeIndex to = *node_at(from, branch.target());
    if (places_[from].has_long_jumps) {
      emit(negated(branch.opcode()));
      emit_operand(branch.length() + info_of(Opcode::kGotoW).length, 2);
      emit_goto(from, to);
    } else {
      emit(branch.opcode());
      emit_offset(from, to, here() - 1, 2);
    }
  }

  void emit_switch(NodeIndex from, const Instruction& instruction) {
    const Switch cases = instruction.as_switch();
    const uint32_t origin = here();
    emit(instruction.opcode());
    out_.bytecode.resize(Switch::operands_bci(origin));
    emit_offset(from, *node_at(from, cases.default_target()), origin, 4);
    if (cases.is_table()) emit_operand(cases.key(0), 4);
    emit_operand(cases.is_table() ? cases.key(cases.case_count() - 1) : cases.case_count(), 4);
    for (uint32_t i = 0; i < cases.case_count(); ++i) {
      if (!cases.is_table()) emit_operand(cases.key(i), 4);
      emit_offset(from, *node_at(from, cases.target(i)), origin, 4);
    }
  }

  bool patch_jumps() {
    bool all_reach = true;
    for (const Jump& jump : jumps_) {
      const auto offset = static_cast<int32_t>(places_[jump.to].start - jump.origin);
      store(jump.operand, offset, jump.size);
      if (jump.size == 2 && !std::in_range<int16_t>(offset)) {
        places_[jump.from].has_long_jumps = true;
        all_reach = false;
      }
    }
    return all_reach;
  }

  // Neighbours under the same handlers share their entries. Blocks with equal lists share their storage.
  bool emit_handlers() {
    for (size_t first = 0, next = 0; first < order_.size(); first = next) {
      const NodeIndex node = order_[first];
      const std::span<const uint16_t> handlers = block_of(node).handlers;
      const auto continues = [&](NodeIndex previous, NodeIndex candidate) {
        const std::span<const uint16_t> its = block_of(candidate).handlers;
        return its.data() == handlers.data() && its.size() == handlers.size() &&
               places_[previous].end == places_[candidate].start &&
               expanded_.nodes()[candidate].call == expanded_.nodes()[node].call;
      };
      for (next = first + 1; next < order_.size() && continues(order_[next - 1], order_[next]);) ++next;
      for (const uint16_t index : handlers) {
        const ExceptionHandler& entry = code_.handlers[index];
        out_.handlers.push_back({places_[node].start, places_[order_[next - 1]].end,
                                 places_[*node_at(node, entry.handler)].start, entry.catch_type});
      }
      if (out_.handlers.size() > kMaxTableSize) return false;
    }
    return true;
  }

  // Within a node all instructions move by the same distance.
  void emit_debug_tables() {
    constexpr int kNoLine = -1;
    std::vector<int> line_of_bci(code_.bytecode.size(), kNoLine);
    for (const LineNumber& entry : code_.line_numbers) line_of_bci[entry.start] = entry.line;
    for (size_t bci = 1; bci < line_of_bci.size(); ++bci) {
      if (line_of_bci[bci] == kNoLine) line_of_bci[bci] = line_of_bci[bci - 1];
    }

    int line = kNoLine;
    for (const NodeIndex node : order_) {
      const BasicBlock& block = block_of(node);
      const auto moved = [&](uint32_t bci) {
        return bci > block.last ? places_[node].end : places_[node].start + bci - block.start;
      };
      for (uint32_t bci = block.start; bci <= block.last; ++bci) {
        if (line_of_bci[bci] == kNoLine || std::exchange(line, line_of_bci[bci]) == line_of_bci[bci])
          continue;
        out_.line_numbers.push_back({moved(bci), line});
      }
      for (const LocalVariable& variable : code_.local_variables) {
        const uint32_t start = std::max<uint32_t>(variable.start, block.start);
        const uint32_t end = std::min<uint32_t>(variable.start + variable.length, block.end);
        if (start >= end || out_.local_variables.size() == kMaxTableSize) continue;
        out_.local_variables.push_back({moved(start), moved(end) - moved(start), variable.name_index,
                                        variable.descriptor_index, variable.slot});
      }
    }
  }

  const Code& code_;
  const BlockGraph& graph_;
  const ExpandedGraph& expanded_;
  std::vector<NodeIndex> order_;
  std::vector<Place> places_;
  std::vector<Jump> jumps_;
  RewrittenCode out_;
};

}  // namespace

bool has_subroutines(const Code& code) {
  for (const Instruction instruction : Instructions(code.bytecode)) {
    if (instruction.info().control == Control::kJsr || instruction.info().control == Control::kRet)
      return true;
  }
  return false;
}

Result<RewrittenCode, std::string> inline_subroutines(const Code& code) {
  const BlockGraph graph(code);
  const ExpandedGraph expanded = TRY(ExpandedGraph::of(graph));
  return Inliner(graph, expanded).run();
}

}  // namespace bromo::classfile
