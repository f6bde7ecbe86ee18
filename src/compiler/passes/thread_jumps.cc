// Sends a path straight past a join that only tests a phi, if the outcome on that path is known:
//
//   node = found ? entry : null;            if (found) use(entry);
//   if (node != null) use(node);     =>
//
// The test's two successors become joins, with phis of their own. So the old phis may be used only where one
// of those two dominates.
#include <algorithm>
#include <vector>

#include "compiler/ir/analysis.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

bool is_bare_test(const Block& block) {
  auto is_private = [](const Block* next) { return next->predecessors.size() == 1 && next->phis.empty(); };
  return block.nodes.size() == 1 && block.terminator()->is(Op::kBranch) && !block.phis.empty() &&
         !block.is_loop_header() && is_private(block.successors[0]) && is_private(block.successors[1]);
}

class JumpThreading {
 public:
  explicit JumpThreading(Graph& graph) : graph_(graph), shortcuts_(graph.blocks().size()) {}

  void run() {
    if (std::none_of(graph_.blocks().begin(), graph_.blocks().end(),
                     [](Block* block) { return is_bare_test(*block); }) ||
        !find_shortcuts()) {
      return;
    }
    rewrite_uses(graph_, [&](Node* value, const Block* where) {
      if (is_threaded_phi(value) && side_of(*value->block, where) == nullptr)
        shortcuts_[value->block->id].clear();
      return value;
    });
    for (Block* join : graph_.blocks()) {
      if (!shortcuts_[join->id].empty()) add_phis_after(join);
    }
    rewrite_uses(graph_, [&](Node* value, const Block* where) {
      if (!is_threaded_phi(value)) return value;
      const List<Node*>& phis = value->block->phis;
      const Block* side = side_of(*value->block, where);
      return side == value->block ? value
                                  : side->phis[std::find(phis.begin(), phis.end(), value) - phis.begin()];
    });
    for (Block* join : graph_.blocks()) take_shortcuts(join);
    analyze_control_flow(graph_);
    remove_redundant_phis(graph_);
  }

 private:
  struct Shortcut {
    Block* from;
    Block* to;
  };

  bool find_shortcuts() {
    Facts facts(graph_, Facts::Loops::kClosed);
    bool any = false;
    for (Block* block : graph_.blocks()) {
      if (std::optional<Comparison> known = condition_on_entry(*block)) facts.assume(*known, block);
      for (const Node* node : block->nodes) {
        if (node->is(Op::kGuard)) facts.assume(Comparison::of(*node), block);
      }
      if (!is_bare_test(*block)) continue;
      for (size_t edge = 0; edge < block->predecessors.size(); ++edge) {
        Comparison test = Comparison::of(*block->terminator());
        for (Node** operand : {&test.a, &test.b}) {
          if ((*operand)->block == block) *operand = (*operand)->input(edge);
        }
        if (std::optional<bool> outcome = facts.decide(test, block->predecessors[edge])) {
          shortcuts_[block->id].push_back({block->predecessors[edge], block->successors[*outcome ? 0 : 1]});
          any = true;
        }
      }
    }
    return any;
  }

  bool is_threaded_phi(const Node* value) const {
    return value->is(Op::kPhi) && !shortcuts_[value->block->id].empty();
  }

  // The block whose phis a use will see: the join itself, one of its successors, or none.
  static const Block* side_of(const Block& join, const Block* where) {
    for (const Block* successor : join.successors) {
      if (successor->dominates(where)) return successor;
    }
    return where == &join ? where : nullptr;
  }

  void add_phis_after(const Block* join) {
    for (Block* successor : join->successors) {
      for (Node* phi : join->phis) add_phi(graph_, successor, phi->type, {&phi, 1})->ref_type = phi->ref_type;
    }
  }

  void take_shortcuts(Block* join) {
    for (auto [from, to] : shortcuts_[join->id]) {
      size_t edge = join->predecessor_index(from);
      for (size_t i = 0; i < join->phis.size(); ++i)
        graph_.append_input(to->phis[i], join->phis[i]->input(edge));
      join->remove_predecessor(from);
      std::replace(from->successors.begin(), from->successors.end(), join, to);
      to->predecessors.push_back(from);
    }
  }

  Graph& graph_;
  std::vector<std::vector<Shortcut>> shortcuts_;  // By the join's id.
};

}  // namespace

void thread_jumps(Graph& graph) { JumpThreading(graph).run(); }

}  // namespace bromo::compiler
