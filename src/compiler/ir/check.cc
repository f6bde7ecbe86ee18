#include "compiler/ir/check.h"

#include <algorithm>
#include <vector>

#include "support/format.h"

namespace bromo::compiler {
namespace {

bool has_right_successor_count(const Block& block) {
  size_t count = block.successors.size();
  switch (block.terminator()->op) {
    case Op::kJump:
      return count == 1;
    case Op::kBranch:
    case Op::kTry:
      return count == 2;
    case Op::kSwitch:
      return count >= 1;
    default:
      return count == 0;
  }
}

bool has_consistent_types(const Node& node) {
  auto is_own_type = [&](const Node* input) { return input->type == node.type; };
  if (node.is(Op::kPhi) || (node.op >= Op::kAdd && node.op <= Op::kXor)) {
    return std::all_of(node.inputs.begin(), node.inputs.end(), is_own_type);
  }
  if (node.op >= Op::kShl && node.op <= Op::kRotateLeft) {
    return is_own_type(node.input(0)) && node.input(1)->type == Type::kInt;
  }
  if (node.is(Op::kSelect) && !(is_own_type(node.input(2)) && is_own_type(node.input(3)))) return false;
  if (node.is(Op::kSelect) || node.is(Op::kGuard) || node.is(Op::kBranch)) {
    return node.input(0)->type == node.input(1)->type;
  }
  return std::none_of(node.inputs.begin(), node.inputs.end(),
                      [](const Node* input) { return input->type == Type::kVoid; });
}

class Checker {
 public:
  explicit Checker(const Graph& graph) : graph_(graph), defined_(graph.node_count()) {}

  std::optional<std::string> run() {
    for (const Block* block : graph_.blocks()) {
      check_edges(*block);
      if (fault_) return fault_;
      for (const Node* phi : block->phis) define(*phi, *block);
      for (size_t i = 0; i < block->nodes.size(); ++i) check_node(*block, i);
    }
    for (const Block* block : graph_.blocks()) {
      for (const Node* phi : block->phis) check_phi(*phi, *block);
    }
    return fault_;
  }

 private:
  void require(bool holds, const Block& block, const Node* node, std::string_view problem) {
    if (holds || fault_) return;
    fault_ = node != nullptr ? fmt::format("b{}, v{} {}: {}", block.id, node->id, name_of(node->op), problem)
                             : fmt::format("b{}: {}", block.id, problem);
  }

  void check_edges(const Block& block) {
    require(!block.nodes.empty(), block, nullptr, "it is empty");
    if (fault_) return;
    require(has_right_successor_count(block), block, nullptr, "wrong number of successors");
    for (const Block* next : block.successors) {
      require(std::count(next->predecessors.begin(), next->predecessors.end(), &block) == 1, block, nullptr,
              "a successor does not list it once");
      require(next->id > block.id || (next->dominates(&block) && next->predecessors.front() != &block), block,
              nullptr, "a back edge does not close a natural loop");
    }
    for (const Block* previous : block.predecessors) {
      require(std::count(previous->successors.begin(), previous->successors.end(), &block) == 1, block,
              nullptr, "a predecessor does not list it once");
      require(!block.is_loop_header() || previous == block.predecessors.front() || previous->id >= block.id,
              block, nullptr, "the loop has a second way in");
    }
  }

  void define(const Node& node, const Block& block) {
    require(node.block == &block && !defined_[node.id], block, &node, "it belongs elsewhere");
    require(node.replacement == nullptr && !node.effects().floats, block, &node, "it belongs in no block");
    defined_[node.id] = true;
  }

  bool is_available(const Node* value, const Block& where) const {
    return value != nullptr && value->replacement == nullptr &&
           (value->effects().floats || (defined_[value->id] && value->block->dominates(&where)));
  }

  void check_node(const Block& block, size_t index) {
    const Node& node = *block.nodes[index];
    const Effects& effects = node.effects();
    bool is_last = index + 1 == block.nodes.size();
    require(effects.terminates == is_last, block, &node, "a block must end with its only terminator");
    for (const Node* input : node.inputs) {
      require(is_available(input, block), block, &node, "an input does not dominate it");
    }
    if (fault_) return;
    require(has_consistent_types(node), block, &node, "inconsistent types");
    require((node.state != nullptr) == (effects.exits || effects.safepoint), block, &node,
            "a frame state is missing or needless");
    for_each_value(node.state, [&](Node* value) {
      require(is_available(value, block), block, &node, "a value of its state does not dominate it");
    });
    bool has_edge = node.on_throw == OnThrow::kEdge;
    require(is_last || has_edge == block.nodes[index + 1]->is(Op::kTry), block, &node,
            "an exception edge and a Try go together");
    if (node.is(Op::kTry)) {
      require(index > 0 && block.successors[1]->nodes.front()->is(Op::kCatch), block, &node,
              "it has no thrower or no landing pad");
    }
    define(node, block);
  }

  void check_phi(const Node& phi, const Block& block) {
    require(phi.inputs.size() == block.predecessors.size(), block, &phi, "wrong number of inputs");
    for (size_t i = 0; i < phi.inputs.size() && !fault_; ++i) {
      require(is_available(phi.input(i), *block.predecessors[i]), block, &phi, "an input misses its edge");
    }
    if (!fault_) require(has_consistent_types(phi), block, &phi, "inconsistent types");
  }

  const Graph& graph_;
  std::vector<bool> defined_;
  std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> find_fault(const Graph& graph) { return Checker(graph).run(); }

}  // namespace bromo::compiler
