// A loop needs no poll if it soon ends and has no loop inside: the poll of the loop around it, or of the next
// call, comes in bounded time.
#include <cstdlib>

#include "compiler/ir/facts.h"
#include "compiler/passes/counted_loop.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr int64_t kMaxTrips = 1024;

bool soon_ends(const Loop& loop, const Facts& facts) {
  std::optional<CountedLoop> counted = as_counted(loop);
  if (!counted || counted->condition == Condition::kNotEqual) return false;
  Range first = facts.range_of(counted->first(), loop.header);
  Range limit = facts.range_of(counted->limit, loop.header);
  // Far from the ends of its type, the counter cannot wrap.
  if (!first.join(limit).within({INT32_MIN / 2, INT32_MAX / 2})) return false;
  int64_t distance = counted->step > 0 ? limit.max - first.min : first.max - limit.min;
  return distance <= kMaxTrips * std::abs(counted->step);
}

}  // namespace

void remove_polls(Graph& graph) {
  Facts facts(graph, Facts::Loops::kClosed);
  for (const Loop* loop : graph.loops()) {
    if (is_innermost(*loop) && soon_ends(*loop, facts)) {
      std::erase_if(loop->header->nodes, [](const Node* node) { return node->is(Op::kPoll); });
    }
  }
}

}  // namespace bromo::compiler
