// A store is dead if another to the same place follows before anything could read it. Leaving for the
// interpreter, or waiting at a safepoint, counts as reading everything. Other threads may miss a plain store.
#include <algorithm>
#include <vector>

#include "compiler/passes/editing.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr size_t kMaxRemembered = 16;

}  // namespace

void remove_dead_stores(Graph& graph) {
  std::vector<const Node*> later;
  for (Block* block : graph.blocks()) {
    later.clear();
    for (size_t i = block->nodes.size(); i-- > 0;) {
      Node*& node = block->nodes[i];
      const Effects& effects = node->effects();
      bool is_access = effects.reads || effects.writes;
      if (node->state != nullptr || effects.clobbers || (is_access && node->access.alias == Alias::kAny)) {
        later.clear();
      } else if (effects.reads) {
        std::erase_if(later, [&](const Node* store) { return store->access.alias == node->access.alias; });
      } else if (effects.writes) {
        if (std::any_of(later.begin(), later.end(),
                        [&](const Node* store) { return has_same_place(*store, *node); })) {
          node = nullptr;
        } else if (later.size() < kMaxRemembered) {
          later.push_back(node);
        }
      }
    }
    std::erase(block->nodes, nullptr);
  }
}

}  // namespace bromo::compiler
