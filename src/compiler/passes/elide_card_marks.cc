// Cards record pointers from old objects to young ones, and only a collection reads or cleans them. So until
// the next safepoint a new object needs no mark (gc::MutatorContract promises that), and an instance that has
// had one needs no second: all its fields share the card of its header. A new object is in no
// snapshot either, so what a store overwrites there needs no logging.
#include <utility>
#include <vector>

#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

struct Covered {
  const Node* young = nullptr;
  const Node* marked = nullptr;
};

bool needs_no_mark(const Node& barrier, Covered& covered) {
  const Node* object = barrier.input(0);
  if (object == covered.young) return true;
  bool is_field = barrier.access.alias >= Alias::kFirstField || barrier.access.alias == Alias::kImmutable;
  return is_field && std::exchange(covered.marked, object) == object;
}

}  // namespace

void elide_card_marks(Graph& graph) {
  std::vector<Covered> at_end(graph.blocks().size());
  for (Block* block : graph.blocks()) {
    // A back edge, not yet visited, covers nothing.
    Covered covered = block->predecessors.empty() ? Covered{} : at_end[block->predecessors.front()->id];
    for (const Block* from : block->predecessors) {
      if (at_end[from->id].young != covered.young) covered.young = nullptr;
      if (at_end[from->id].marked != covered.marked) covered.marked = nullptr;
    }
    std::erase_if(block->nodes, [&](Node* node) {
      if (node->effects().safepoint) covered = {};
      if (node->is(Op::kNewInstance) || node->is(Op::kNewArray)) covered.young = node;
      if (node->is(Op::kStore) && node->input(0) == covered.young) node->is_unlogged = true;
      return node->is(Op::kWriteBarrier) && needs_no_mark(*node, covered);
    });
    at_end[block->id] = covered;
  }
}

}  // namespace bromo::compiler
