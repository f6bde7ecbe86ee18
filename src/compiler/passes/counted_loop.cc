#include "compiler/passes/counted_loop.h"

#include <algorithm>
#include <cstdlib>

#include "compiler/ir/facts.h"

namespace bromo::compiler {
namespace {

constexpr int64_t kMaxStep = 1 << 10;
constexpr int64_t kMaxScale = 1 << 10;
constexpr int kMaxDepth = 4;

// The counter's next value, if `phi` is one.
const Node* stepped(const Node* phi, const Loop& loop) {
  if (!phi->is(Op::kPhi) || phi->block != loop.header || !is_integral(phi->type)) return nullptr;
  auto is_step = [&](const Node* next) {
    return next->is(Op::kAdd) && next->input(0) == phi && next->input(1)->is_constant() &&
           next->input(1) == phi->input(1)->input(1);
  };
  if (!std::all_of(phi->inputs.begin() + 1, phi->inputs.end(), is_step)) return nullptr;
  int64_t step = phi->input(1)->input(1)->bits;
  return step != 0 && step >= -kMaxStep && step <= kMaxStep ? phi->input(1) : nullptr;
}

std::optional<CountedLoop> counted_by(Comparison stays, Node* test, Block* passed, const Loop& loop) {
  if (is_invariant(stays.a, loop)) stays = stays.commuted();
  if (!is_invariant(stays.b, loop)) return std::nullopt;
  bool tests_next = stays.a->is(Op::kAdd);
  Node* counter = tests_next ? stays.a->input(0) : stays.a;
  const Node* next = stepped(counter, loop);
  if (next == nullptr || (tests_next && stays.a->input(1) != next->input(1))) return std::nullopt;
  int64_t step = next->input(1)->bits;
  Condition upward = step > 0 ? stays.condition : commute(stays.condition);
  if (upward != Condition::kLess && upward != Condition::kLessEqual && upward != Condition::kNotEqual) {
    return std::nullopt;
  }
  return CountedLoop{counter, step, stays.b, stays.condition, tests_next, test, passed};
}

std::optional<int64_t> scale_in(const Node* value, const Node* counter, const Loop& loop, int depth) {
  if (value == counter) return 1;
  if (is_invariant(value, loop)) return 0;
  bool is_sum = value->is(Op::kAdd) || value->is(Op::kSub);
  bool is_multiple = (value->is(Op::kMul) || value->is(Op::kShl)) && value->input(1)->is_constant();
  if (depth == kMaxDepth || (!is_sum && !is_multiple)) return std::nullopt;
  std::optional<int64_t> a = scale_in(value->input(0), counter, loop, depth + 1);
  std::optional<int64_t> b =
      is_sum ? scale_in(value->input(1), counter, loop, depth + 1) : value->input(1)->bits;
  if (!a || !b) return std::nullopt;
  if (value->is(Op::kShl)) b = int64_t{1} << (*b & 31);
  if (std::abs(*b) > kMaxScale) return std::nullopt;
  int64_t scale = is_multiple ? *a * *b : value->is(Op::kAdd) ? *a + *b : *a - *b;
  return std::abs(scale) <= kMaxScale ? std::optional(scale) : std::nullopt;
}

}  // namespace

bool is_innermost(const Loop& loop) {
  return std::all_of(loop.blocks.begin(), loop.blocks.end(),
                     [&](const Block* block) { return block->loop == &loop; });
}

bool runs_every_iteration(const Block& block, const Loop& loop) {
  const List<Block*>& entries = loop.header->predecessors;
  return std::all_of(entries.begin() + 1, entries.end(),
                     [&](const Block* latch) { return block.dominates(latch); });
}

// A test that has been seen to end the loop is better than one that has not.
std::optional<CountedLoop> as_counted(const Loop& loop) {
  std::optional<CountedLoop> by_guard;
  for (Block* block : loop.blocks) {
    if (block->loop != &loop || !runs_every_iteration(*block, loop)) continue;
    for (Node* node : block->nodes) {
      if (!by_guard && node->is(Op::kGuard))
        by_guard = counted_by(Comparison::of(*node), node, nullptr, loop);
    }
    Node* end = block->terminator();
    if (!end->is(Op::kBranch)) continue;
    bool stays_if_true = loop.contains(block->successors[0]);
    if (stays_if_true == loop.contains(block->successors[1])) continue;
    Comparison stays = stays_if_true ? Comparison::of(*end) : Comparison::of(*end).negated();
    if (auto counted = counted_by(stays, end, block->successors[stays_if_true ? 0 : 1], loop)) return counted;
  }
  return by_guard;
}

std::optional<int64_t> scale_in(const Node* value, const Node* counter, const Loop& loop) {
  if (value->type != Type::kInt || counter->type != Type::kInt) return std::nullopt;
  return scale_in(value, counter, loop, 0);
}

}  // namespace bromo::compiler
