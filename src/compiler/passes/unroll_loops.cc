// Gives a small counted loop a fast inner loop, with several bodies for each test and no poll:
//
//   for (;;) {
//     poll();
//     if (n - i >= 4) {
//       end = i + min(n - i, 4096) - 3;
//       do { body(i); body(i + 1); body(i + 2); body(i + 3); i += 4; } while (i < end);
//     }
//     if (i >= n) break;
//     body(i++);
//   }
//
// The copies run only for values that would pass the loop's test, and for a bounded time. Every way out still
// goes through the original, so nothing after the loop changes. A copy that would leave early has had no
// effect yet, and lets the original repeat its iteration.
#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "compiler/ir/analysis.h"
#include "compiler/passes/counted_loop.h"
#include "compiler/passes/editing.h"
#include "compiler/passes/iteration_copier.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr int64_t kIterationsPerPoll = 4096;
constexpr size_t kMaxUnrolledNodes = 100;
constexpr size_t kMaxAddedNodes = 1500;
constexpr int kMaxCopies = 4;
constexpr float kMinTripsPerCopy = 5;
constexpr float kMinFrequency = 0.5f;

struct Plan {
  const Loop* loop;
  CountedLoop counted;
  int copies;
  size_t size;
  float trips;
};

// Null if the body cannot be copied, or would gain nothing.
std::optional<size_t> size_of_body(const Loop& loop, const CountedLoop& counted) {
  size_t size = 0;
  bool has_had_effect = false;
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop) return std::nullopt;
    for (const Node* node : block->nodes) {
      const Effects& effects = node->effects();
      if (node == counted.test || node->is(Op::kJump) || node == loop.header->nodes.front()) continue;
      if (effects.safepoint || effects.clobbers || node->is(Op::kSwitch)) return std::nullopt;
      has_had_effect |= effects.writes;
      ++size;
    }
    size += block != loop.header ? block->phis.size() : 0;
    auto is_outside = [&](const Block* next) { return !loop.contains(next); };
    if (has_had_effect && block->terminator() != counted.test &&
        std::any_of(block->successors.begin(), block->successors.end(), is_outside)) {
      return std::nullopt;
    }
  }
  return size;
}

std::optional<Plan> plan_for(const Loop& loop) {
  const Block& header = *loop.header;
  if (header.frequency < kMinFrequency || !header.nodes.front()->is(Op::kPoll)) return std::nullopt;
  std::optional<CountedLoop> counted = as_counted(loop);
  std::optional<size_t> size = counted ? size_of_body(loop, *counted) : std::nullopt;
  if (!size) return std::nullopt;
  float trips = mean_trips(loop);
  for (int copies = kMaxCopies; copies > 1; copies /= 2) {
    if (*size * copies <= kMaxUnrolledNodes && trips >= kMinTripsPerCopy * static_cast<float>(copies)) {
      return Plan{&loop, *counted, copies, *size * copies, trips};
    }
  }
  return std::nullopt;
}

class Unroller {
 public:
  Unroller(Graph& graph, const Plan& plan, std::vector<Node*>& copies)
      : graph_(graph),
        plan_(plan),
        loop_(*plan.loop),
        counted_(plan.counted),
        original_(loop_.header),
        type_(counted_.counter->type),
        copier_(graph, loop_, copies) {}

  void run() {
    Block* outer = add_outer_header();
    const std::vector<Node*> outer_values(outer->phis.begin(), outer->phis.end());
    Node* end = nullptr;
    Block* before = test_for_room(outer, outer_values, end);

    Block* inner = graph_.new_block();
    end_with_jump(graph_, before, inner);
    std::vector<Node*> values;
    for (Node* value : outer_values) values.push_back(add_phi(graph_, inner, value->type, {&value, 1}));
    Block* block = inner;
    for (int copy = 0; copy < plan_.copies; ++copy) {
      block = copier_.copy(block, values, counted_.test,
                           [&](Block* from, Block*) { link(from, way_to_original(values)); });
      share_indexes(copy);
    }

    copier_.start(values);
    Block* latch = graph_.new_block();
    float groups = plan_.trips / static_cast<float>(plan_.copies);
    end_with_branch(graph_, block, short_of(copier_.copy_of(counted_.counter), end), 1 - 1 / groups, latch,
                    way_to_original(values));
    end_with_jump(graph_, latch, inner);
    for (size_t i = 0; i < values.size(); ++i) graph_.append_input(inner->phis[i], values[i]);
    enter_original();
  }

 private:
  struct Arrival {
    Block* from;
    std::vector<Node*> values;
  };

  Comparison short_of(Node* counter, Node* limit) const {
    return {counted_.step > 0 ? Condition::kLess : Condition::kGreater, counter, limit};
  }

  // A block with the header's phis and poll, which enter_original() puts in the header's place.
  Block* add_outer_header() {
    outer_ = graph_.new_block();
    for (Node* phi : original_->phis)
      add_phi(graph_, outer_, phi->type, phi->inputs)->ref_type = phi->ref_type;
    copier_.start({outer_->phis.begin(), outer_->phis.end()});
    Node* poll = append(outer_, original_->nodes.front());
    original_->nodes.erase(original_->nodes.begin());
    poll->state = copier_.copy_of(poll->state);
    return outer_;
  }

  // Returns the block that is reached if all copies may run. The counter is then to stay short of `end`.
  Block* test_for_room(Block* block, const std::vector<Node*>& values, Node*& end) {
    constexpr float kLikely = 0.6f;
    const bool is_upward = counted_.step > 0;
    auto add = [&](Op op, std::initializer_list<Node*> inputs) {
      return append(block, graph_.new_node(op, type_, inputs));
    };
    auto require = [&](Comparison test) {
      Block* next = graph_.new_block();
      end_with_branch(graph_, std::exchange(block, next), test, kLikely, next, way_to_original(values));
    };
    Node* counter = copier_.copy_of(counted_.counter);
    require(short_of(counter, counted_.limit));
    Node* room =
        is_upward ? add(Op::kSub, {counted_.limit, counter}) : add(Op::kSub, {counter, counted_.limit});
    int64_t needed = std::abs(counted_.step) * plan_.copies + (counted_.tests_next ? 1 : 0);
    require({Condition::kAboveEqual, room, graph_.constant(type_, needed)});

    Node* most = graph_.constant(type_, std::abs(counted_.step) * kIterationsPerPoll);
    Node* stretch = add(Op::kSelect, {room, most, room, most});
    stretch->condition = Condition::kBelow;
    Node* distance = add(Op::kAdd, {stretch, graph_.constant(type_, 1 - needed)});
    end = add(is_upward ? Op::kAdd : Op::kSub, {counter, distance});
    return block;
  }

  Block* way_to_original(const std::vector<Node*>& values) {
    arrivals_.push_back({graph_.new_block(), values});
    return arrivals_.back().from;
  }

  // Two indexes that are both in bounds differ by just what their formula says, so the offset can carry that.
  void share_indexes(int copy) {
    size_t position = 0;
    for (const Block* block : loop_.blocks) {
      if (!runs_every_iteration(*block, loop_)) continue;
      for (Node* node : block->nodes) {
        if (node->op < Op::kLoad || node->op > Op::kWriteBarrier || node->input(0)->type != Type::kRef)
          continue;
        int64_t scale = scale_in(node->input(1), counted_.counter, loop_).value_or(0);
        if (scale == 0) continue;
        Node* access = copier_.copy_of(node);
        if (copy == 0) first_indexes_.push_back(access->input(1));
        access->inputs[1] = first_indexes_[position++];
        access->access.offset +=
            static_cast<int32_t>(scale * counted_.step * copy * (1 << node->access.shift));
      }
    }
  }

  // Makes the old header a plain join.
  void enter_original() {
    outer_->predecessors.swap(original_->predecessors);
    for (Block* from : outer_->predecessors)
      std::replace(from->successors.begin(), from->successors.end(), original_, outer_);
    original_->entry_state = nullptr;
    for (Node* phi : original_->phis) phi->inputs = graph_.make_array<Node*>(arrivals_.size());
    for (size_t edge = 0; edge < arrivals_.size(); ++edge) {
      end_with_jump(graph_, arrivals_[edge].from, original_);
      for (size_t i = 0; i < original_->phis.size(); ++i)
        original_->phis[i]->inputs[edge] = arrivals_[edge].values[i];
    }
    // The original now sees only the last few iterations.
    constexpr float kGoesOn = 0.6f;
    if (Node* test = counted_.test; test->is(Op::kBranch)) {
      bool stays_if_true = loop_.contains(test->block->successors[0]) || test->block->successors[0] == outer_;
      test->probability = stays_if_true ? kGoesOn : 1 - kGoesOn;
    }
  }

  Graph& graph_;
  const Plan& plan_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Block* const original_;
  const Type type_;
  IterationCopier copier_;
  Block* outer_ = nullptr;
  std::vector<Arrival> arrivals_;
  std::vector<Node*> first_indexes_;
};

}  // namespace

void unroll_loops(Graph& graph) {
  std::vector<Plan> plans;
  for (const Loop* loop : graph.loops()) {
    if (std::optional<Plan> plan = plan_for(*loop)) plans.push_back(*plan);
  }
  if (plans.empty()) return;
  std::stable_sort(plans.begin(), plans.end(), [](const Plan& a, const Plan& b) {
    return a.loop->header->frequency > b.loop->header->frequency;
  });
  std::vector<Node*> copies(graph.node_count());
  size_t added = 0;
  for (const Plan& plan : plans) {
    added += plan.size;
    if (added > kMaxAddedNodes) break;
    Unroller(graph, plan, copies).run();
  }
  analyze_control_flow(graph);
}

}  // namespace bromo::compiler
