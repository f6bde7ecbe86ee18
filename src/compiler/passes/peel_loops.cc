// Running a copy of an iteration before its loop changes nothing, but tells value numbering more.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/ir/analysis.h"
#include "compiler/ir/fold.h"
#include "compiler/passes/counted_loop.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/iteration_copier.h"
#include "compiler/passes/passes.h"
#include "support/check.h"

namespace bromo::compiler {
namespace {

constexpr int kMaxFlattenedTrips = 8;
constexpr size_t kMaxNodesPerLoop = 160;
constexpr size_t kMaxAddedNodes = 800;
constexpr float kMinFrequency = 0.5f;

// The only way out of a hot innermost loop, if that is by a Branch, to a block of its own.
Block* only_exit(const Loop& loop) {
  if (loop.header->frequency < kMinFrequency || !is_innermost(loop)) return nullptr;
  Block* exit = nullptr;
  for (const Block* block : loop.blocks) {
    for (Block* next : block->successors) {
      if (loop.contains(next)) continue;
      if (exit != nullptr || !block->terminator()->is(Op::kBranch) || next->predecessors.size() != 1)
        return nullptr;
      exit = next;
    }
  }
  return exit;
}

// Takes room for that many copies of the loop out of `budget`, if there is enough.
bool afford(const Loop& loop, int copies, size_t& budget) {
  size_t size = 0;
  for (const Block* block : loop.blocks) size += copies * block->nodes.size();
  if (size > std::min(kMaxNodesPerLoop, budget)) return false;
  budget -= size;
  return true;
}

std::optional<int> constant_trips(Graph& graph, const CountedLoop& counted) {
  if (counted.passed == nullptr || !counted.first()->is_constant() || !counted.limit->is_constant())
    return std::nullopt;
  for (int trips = 0; trips <= kMaxFlattenedTrips; ++trips) {
    uint64_t tested =
        static_cast<uint64_t>(counted.first()->bits) + counted.step * (trips + (counted.tests_next ? 1 : 0));
    if (!fold(counted.condition, *graph.constant(counted.limit->type, static_cast<int64_t>(tested)),
              *counted.limit))
      return trips;
  }
  return std::nullopt;
}

bool repeats_a_check(const Loop& loop) {
  if (mean_trips(loop) < kMinRepayingTrips) return false;
  auto is_repeated = [&](const Node* node) {
    return node->is(Op::kGuard) && is_invariant(node->input(0), loop) && is_invariant(node->input(1), loop);
  };
  return std::any_of(loop.blocks.begin(), loop.blocks.end(), [&](const Block* block) {
    return std::any_of(block->nodes.begin(), block->nodes.end(), is_repeated) &&
           runs_every_iteration(*block, loop);
  });
}

}  // namespace

// After a copy for each time that the test passes, it must fail.
void flatten_loops(Graph& graph) {
  std::vector<Node*> copies(graph.loops().empty() ? 0 : graph.node_count());
  std::vector<std::pair<const Loop*, CountedLoop>> candidates;
  for (const Loop* loop : graph.loops()) {
    std::optional<CountedLoop> counted = only_exit(*loop) != nullptr ? as_counted(*loop) : std::nullopt;
    if (counted) candidates.emplace_back(loop, *counted);
  }
  size_t budget = kMaxAddedNodes;
  for (const auto& [loop, counted] : candidates) {
    std::optional<int> trips = constant_trips(graph, counted);
    if (!trips || !afford(*loop, std::max(*trips, 1), budget)) continue;
    IterationCopier(graph, *loop, copies).peel(*trips, counted.test, [](Block*, Block*) {
      BROMO_CHECK(false);
    });
    Block* last = counted.test->block;
    last->nodes.pop_back();
    append(last, graph.new_node(Op::kJump, Type::kVoid));
    std::erase(last->successors, counted.passed);
    counted.passed->remove_predecessor(last);
    std::erase_if(loop->header->nodes, [](const Node* node) { return node->is(Op::kPoll); });
  }
  if (budget == kMaxAddedNodes) return;
  analyze_control_flow(graph);
  remove_redundant_phis(graph);
}

// The copy leaves by the loop's own exit, so what is used beyond that first gets a phi there.
void peel_loops(Graph& graph) {
  std::vector<Block*> exits(graph.blocks().size());  // By the header's id.
  size_t budget = kMaxAddedNodes;
  for (const Loop* loop : graph.loops()) {
    Block* exit = only_exit(*loop);
    if (exit != nullptr && repeats_a_check(*loop) && afford(*loop, 1, budget)) exits[loop->header->id] = exit;
  }
  if (budget == kMaxAddedNodes) return;

  std::vector<Node*> phis(graph.node_count());
  rewrite_uses(graph, [&](Node* value, const Block* where) {
    const Loop* loop = value->block != nullptr ? value->block->loop : nullptr;
    if (loop == nullptr || exits[loop->header->id] == nullptr || loop->contains(where)) return value;
    Node*& phi = phis[value->id];
    if (phi == nullptr) phi = add_phi(graph, exits[loop->header->id], value->type, {&value, 1});
    phi->ref_type = value->ref_type;
    return phi;
  });

  std::vector<Node*> copies(graph.node_count());
  for (const Loop* loop : graph.loops()) {
    if (exits[loop->header->id] == nullptr) continue;
    IterationCopier copier(graph, *loop, copies);
    copier.peel(1, nullptr, [&](Block* copy, Block* exit) {
      link(copy, exit);
      for (Node* phi : exit->phis) graph.append_input(phi, copier.copy_of(phi->input(0)));
    });
  }
  analyze_control_flow(graph);
}

}  // namespace bromo::compiler
