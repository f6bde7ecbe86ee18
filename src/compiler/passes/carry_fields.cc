//   while (more()) this.position++;   becomes   p = this.position; while (more()) this.position = ++p;
//
// If all that a loop writes of some field is in one object, then that field holds what was last stored. The
// stores stay, so memory is right at every way out.
#include "compiler/passes/carry_fields.h"

#include <algorithm>
#include <vector>

#include "compiler/ir/reducer.h"
#include "compiler/passes/counted_loop.h"
#include "compiler/passes/editing.h"

namespace bromo::compiler {
namespace {

constexpr size_t kMaxCarried = 4;  // Each takes a register.

void carry(Graph& graph, const Loop& loop, const Node& load) {
  Node* first = insert_at_end(preheader_of(loop), graph.clone(load));
  // A phi that the entry state lacks does no harm: the interpreter finds the value in the field.
  std::vector<Node*> at_end(loop.blocks.size());
  auto last_in = [&](const Block* block) {
    return loop.contains(block) ? at_end[block->id - loop.header->id] : first;
  };
  for (Block* block : loop.blocks) {
    Node* value = last_in(block->predecessors.front());
    if (block->predecessors.size() > 1) {
      value = add_phi(graph, block, load.type, std::vector<Node*>(block->predecessors.size()));
      value->ref_type = load.ref_type;
    }
    for (Node* node : block->nodes) {
      if (node->is(Op::kLoad) && has_same_place(*node, load)) node->replace_with(value);
      if (node->is(Op::kStore) && has_same_place(*node, load)) value = node->input(2);
    }
    at_end[block->id - loop.header->id] = value;
  }
  for (Block* block : loop.blocks) {
    if (block->predecessors.size() < 2) continue;
    std::transform(block->predecessors.begin(), block->predecessors.end(), block->phis.back()->inputs.begin(),
                   last_in);
  }
}

}  // namespace

bool carry_fields(Graph& graph, const Loop& loop, FunctionRef<bool(const Node&)> may_read_early) {
  std::vector<const Node*> loads;
  std::vector<const Node*> stores;
  uint64_t clobbered = 0;
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop) return false;
    for (const Node* node : block->nodes) {
      if (node->is(Op::kStore) && node->access.alias != Alias::kAny) {
        stores.push_back(node);
      } else {
        clobbered |= written_buckets(*node);
      }
      bool is_field = node->is(Op::kLoad) && node->access.alias >= Alias::kFirstField &&
                      node->access.width >= Width::kInt32;
      auto is_same = [&](const Node* other) { return other->access.alias == node->access.alias; };
      if (is_field && loads.size() < kMaxCarried && may_read_early(*node) &&
          std::none_of(loads.begin(), loads.end(), is_same)) {
        loads.push_back(node);
      }
    }
  }
  std::erase_if(loads, [&](const Node* load) {
    if ((clobbered >> MemoryVersions::bucket_of(load->access.alias) & 1) != 0) return true;
    return std::any_of(stores.begin(), stores.end(), [&](const Node* store) {
      return store->access.alias == load->access.alias && !has_same_place(*store, *load);
    });
  });
  for (const Node* load : loads) carry(graph, loop, *load);
  return !loads.empty();
}

}  // namespace bromo::compiler
