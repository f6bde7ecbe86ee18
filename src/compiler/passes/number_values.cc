#include <vector>

#include "compiler/ir/analysis.h"
#include "compiler/ir/reducer.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        reducer_(graph, Facts::Loops::kClosed),
        memory_at_end_(graph.blocks().size()),
        reached_(graph.blocks().size()),
        written_in_loop_(graph.blocks().size()) {}

  void run() {
    summarize_loops();
    for (Block* block : graph_.blocks()) {
      if (!enter(block)) continue;
      reduce_phis(block);
      reduce_nodes(block);
      memory_at_end_[block->id] = reducer_.memory();
    }
    analyze_control_flow(graph_);
    graph_.apply_replacements();
    remove_redundant_phis(graph_);
  }

 private:
  void summarize_loops() {
    for (Block* block : graph_.blocks()) {
      if (block->loop == nullptr) continue;
      uint64_t written = 0;
      for (const Node* node : block->nodes) written |= written_buckets(*node);
      for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
        written_in_loop_[loop->header->id] |= written;
      }
    }
  }

  // False if folding has cut the block off. Its edges then go too, so that joins see only live ways in.
  bool enter(Block* block) {
    bool reached = block == graph_.entry();
    if (reached) reducer_.enter(block, {});
    for (Block* predecessor : block->predecessors) {
      if (!reached_[predecessor->id]) continue;
      if (reached) {
        reducer_.merge_memory(memory_at_end_[predecessor->id]);
      } else {
        reducer_.enter(block, memory_at_end_[predecessor->id]);
      }
      reached = true;
    }
    if (!reached) {
      keep_only_successor(block, nullptr);
      return false;
    }
    reached_[block->id] = true;
    reducer_.forget_memory(written_in_loop_[block->id]);
    if (std::optional<Comparison> known = condition_on_entry(*block)) reducer_.assume(*known);
    return true;
  }

  void reduce_phis(Block* block) {
    if (block->is_loop_header()) return;
    for (Node* phi : block->phis) {
      for (Node*& input : phi->inputs) input = input->resolved();
      if (std::equal(phi->inputs.begin() + 1, phi->inputs.end(), phi->inputs.begin())) {
        phi->replace_with(phi->input(0));
      }
    }
  }

  void reduce_nodes(Block* block) {
    scratch_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : scratch_) {
      for (Node*& input : node->inputs) input = input->resolved();
      if (Block* only = only_successor(block, node)) {
        keep_only_successor(block, only);
        node = graph_.new_node(Op::kJump, Type::kVoid);
      }
      if (Node* value = reducer_.add(node); value != node) node->replace_with(value);
    }
  }

  Block* only_successor(Block* block, Node* node) {
    if (node->is(Op::kBranch)) {
      Comparison comparison = Comparison::of(*node);
      if (std::optional<bool> outcome = reducer_.decide(comparison))
        return block->successors[*outcome ? 0 : 1];
      comparison.store_in(*node);
    } else if (node->is(Op::kSwitch) && node->input(0)->is_constant()) {
      for (const SwitchCase& entry : std::span(node->cases.sorted, node->cases.count)) {
        if (entry.key == node->input(0)->bits) return block->successors[entry.successor];
      }
      return block->successors.front();
    }
    return nullptr;
  }

  static void keep_only_successor(Block* block, Block* kept) {
    for (Block* successor : block->successors) {
      if (successor != kept) successor->remove_predecessor(block);
    }
    std::erase_if(block->successors, [kept](const Block* successor) { return successor != kept; });
  }

  Graph& graph_;
  Reducer reducer_;
  std::vector<MemoryVersions> memory_at_end_;
  std::vector<bool> reached_;
  std::vector<uint64_t> written_in_loop_;  // By the header's id.
  std::vector<Node*> scratch_;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering(graph).run(); }

}  // namespace bromo::compiler
