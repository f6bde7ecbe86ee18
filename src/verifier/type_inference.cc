#include "verifier/type_inference.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classfile/expanded_graph.h"
#include "classfile/flow.h"
#include "classfile/worklist.h"

namespace bromo::verifier {
namespace {

using classfile::BasicBlock;
using classfile::Control;
using classfile::ExpandedGraph;

constexpr size_t kMaxSavedSlots = size_t{1} << 24;

// Unreachable code has no types to check, but it must be well formed.
Status check_all_operands(MethodVerifier& verifier) {
  for (const Instruction instruction : classfile::Instructions(verifier.code().bytecode)) {
    verifier.move_to(instruction.bci());
    TRY(verifier.check_operands(instruction));
    bool are_targets_sound = true;
    instruction.for_each_target(
        [&](uint32_t target) { are_targets_sound &= verifier.starts_instruction(target); });
    if (!are_targets_sound)
      return verifier.report("Illegal target of jump or branch", MethodVerifier::kBadBytecode);
  }
  return {};
}

class Inference {
 public:
  Inference(MethodVerifier& verifier, const classfile::BlockGraph& graph, const ExpandedGraph& expanded)
      : verifier_(verifier),
        frame_(verifier.frame()),
        graph_(graph),
        expanded_(expanded),
        on_entry_(expanded.nodes().size()) {}

  Status run() {
    TRY(flow_to(0, frame_.view()));
    while (!worklist_.empty()) TRY(visit(worklist_.take()));
    return {};
  }

 private:
  // Ranges of slots_. Locals only ever become top, so a frame never needs more room than it first had.
  struct SavedFrame {
    size_t start;
    size_t local_count;
    size_t depth;
    bool is_this_uninitialized;
  };

  std::span<Type> locals_of(const SavedFrame& saved) {
    return {slots_.data() + saved.start, saved.local_count};
  }
  std::span<Type> stack_of(const SavedFrame& saved) {
    return {slots_.data() + saved.start + saved.local_count, saved.depth};
  }

  Status visit(ExpandedGraph::NodeIndex index) {
    const ExpandedGraph::Node& node = expanded_.nodes()[index];
    const BasicBlock& block = graph_[node.block];
    const SavedFrame& saved = *on_entry_[index];
    frame_.assign({locals_of(saved), stack_of(saved), saved.is_this_uninitialized});
    TRY(verifier_.spend(saved.local_count + saved.depth + block.end - block.start));

    bool are_locals_new = true;
    for (const Instruction instruction : graph_.instructions(block)) {
      verifier_.move_to(instruction.bci());
      if (are_locals_new) TRY(flow_to_handlers(node));
      if (instruction.info().control == Control::kJsr) return call(node);
      if (instruction.info().control == Control::kRet)
        return return_from_call(node, instruction.local_index());
      if (instruction.opcode() == Opcode::kNew && node.call != 0) {
        // An earlier call of this subroutine may have left an object of the same type unconstructed.
        frame_.replace_everywhere(Type(Type::Kind::kUninitialized, instruction.bci()), kTop);
        TRY(verifier_.spend(frame_.view().locals.size() + frame_.depth()));
        TRY(flow_to_handlers(node));
      }
      TRY(verifier_.apply(instruction));
      if (verifier_.has_run_constructor()) TRY(flow_to_handlers(node));
      are_locals_new = instruction.info().local_use == classfile::LocalUse::kStore;
    }

    if (Instruction(verifier_.code().bytecode, block.last).falls_through() &&
        block.end == verifier_.code().bytecode.size())
      return falls_off();
    for (const classfile::BlockIndex successor : block.successors) {
      TRY(flow_to(*expanded_.node_at(node.call, graph_[successor].start), frame_.view()));
    }
    return {};
  }

  Status call(const ExpandedGraph::Node& node) {
    TRY(verifier_.push(Type(Type::Kind::kReturnAddress, node.callee)));
    return flow_to(expanded_.call(node.callee).entry, frame_.view());
  }

  Status return_from_call(const ExpandedGraph::Node& node, uint16_t local) {
    const ExpandedGraph::CallIndex ended = expanded_.call_ended_by_ret(node.call, local);
    if (frame_.local(local) != Type(Type::Kind::kReturnAddress, ended)) {
      return verifier_.report(
          "Illegal return from subroutine",
          fmt::format("Type {} is not the return address of a running subroutine",
                      verifier_.describe_slot(frame_.local(local), "current frame", "locals", local)));
    }
    const ExpandedGraph::Call& call = expanded_.call(ended);
    const std::optional<ExpandedGraph::NodeIndex> next = expanded_.node_at(call.caller, call.return_bci);
    return next ? flow_to(*next, frame_.view()) : falls_off();
  }

  Status falls_off() {
    return verifier_.report("Falling off the end of the code", MethodVerifier::kBadBytecode);
  }

  Status flow_to_handlers(const ExpandedGraph::Node& node) {
    for (const uint16_t index : graph_[node.block].handlers) {
      if (verifier_.code().max_stack == 0)
        return verifier_.report("Operand stack overflow", "A handler needs a slot for the exception.");
      const classfile::ExceptionHandler& entry = verifier_.code().handlers[index];
      const Type caught = verifier_.caught_type(entry);
      TRY(flow_to(*expanded_.node_at(node.call, entry.handler),
                  {frame_.view().locals, {&caught, 1}, frame_.is_this_uninitialized()}));
    }
    return {};
  }

  Status flow_to(ExpandedGraph::NodeIndex target, const FrameView& from) {
    TRY(verifier_.spend(1 + from.locals.size() + from.stack.size()));
    if (on_entry_[target]) return merge(target, from);
    if (slots_.size() > kMaxSavedSlots) return verifier_.too_complex();
    on_entry_[target] = {slots_.size(), from.locals.size(), from.stack.size(), from.is_this_uninitialized};
    slots_.insert(slots_.end(), from.locals.begin(), from.locals.end());
    slots_.insert(slots_.end(), from.stack.begin(), from.stack.end());
    worklist_.add(target);
    return {};
  }

  Status merge(ExpandedGraph::NodeIndex target, const FrameView& from) {
    SavedFrame& saved = *on_entry_[target];
    const uint32_t bci = graph_[expanded_.nodes()[target].block].start;
    if (from.stack.size() != saved.depth) {
      return verifier_.reject(fmt::format("Paths meet at {} with different stacks.", bci),
                              "Inconsistent stack height {} != {}", from.stack.size(), saved.depth);
    }
    TRY(verifier_.spend(saved.local_count));
    bool has_changed = from.is_this_uninitialized && !saved.is_this_uninitialized;
    saved.is_this_uninitialized |= from.is_this_uninitialized;
    const auto widen = [&](Type& known, Type other) {
      if (known == other) return;
      const Type joined = verifier_.types().join(known, other);
      has_changed |= joined != known;
      known = joined;
    };
    for (size_t i = 0; i < saved.local_count; ++i) widen(locals_of(saved)[i], from.local(i));
    for (size_t i = 0; i < saved.depth; ++i) {
      Type& known = stack_of(saved)[i];
      const Type before = known;
      widen(known, from.stack[i]);
      if (!known.is_top()) continue;
      return verifier_.report("Mismatched stack types",
                              fmt::format("Type {} meets {} at {}",
                                          verifier_.describe_slot(from.stack[i], "current frame", "stack", i),
                                          verifier_.types().describe(before), bci));
    }
    if (has_changed) worklist_.add(target);
    return {};
  }

  MethodVerifier& verifier_;
  Frame& frame_;
  const classfile::BlockGraph& graph_;
  const ExpandedGraph& expanded_;
  std::vector<std::optional<SavedFrame>> on_entry_;
  std::vector<Type> slots_;
  classfile::Worklist worklist_;
};

}  // namespace

Status infer_types(MethodVerifier& verifier, const classfile::MethodInfo& method) {
  TRY(verifier.begin(method));
  TRY(check_all_operands(verifier));
  verifier.move_to(0);
  const classfile::BlockGraph graph(verifier.code());
  Result<ExpandedGraph, std::string> expanded = ExpandedGraph::of(graph);
  if (!expanded.ok()) return verifier.report(expanded.error(), MethodVerifier::kBadBytecode);
  return Inference(verifier, graph, expanded.value()).run();
}

}  // namespace bromo::verifier
