#include "compiler/code_roots.h"

#include <utility>

#include "model/root_table.h"
#include "support/vm_options.h"

namespace bromo::compiler {

CodeRoots::~CodeRoots() {
  for (Ref* slot : slots_) free_root(slot);
}

Ref* CodeRoots::slot_of(const KnownObject& object) {
  const bool is_for_image = !vm_options().dump_boot_image.empty();
  if (object.slot == nullptr) {
    object.slot = slots_.emplace_back(
        new_root(is_for_image ? RootStrength::kStrong : RootStrength::kWeak, *object.handle));
  }
  return object.slot;
}

void CodeRoots::add_constants_of(Graph& graph) {
  std::vector<const Node*> removed_objects;
  std::vector<bool> is_seen(graph.node_count());
  const auto visit = [&](std::span<Node* const> nodes) {
    for (const Node* node : nodes) {
      if (node == nullptr) continue;
      if (node->is(Op::kObjectConstant)) slot_of(*node->object);
      if (node->is(Op::kVirtualObject) && !is_seen[node->id]) {
        is_seen[node->id] = true;
        removed_objects.push_back(node);
      }
    }
  };
  const uint32_t mark = graph.new_mark();
  for (const Block* block : graph.blocks()) {
    for (const Node* phi : block->phis) visit(phi->inputs);
    for (const Node* node : block->nodes) {
      visit(node->inputs);
      for (FrameState* state = node->state; state != nullptr && std::exchange(state->mark, mark) != mark;
           state = state->caller) {
        visit(state->values);
      }
    }
  }
  while (!removed_objects.empty()) {
    const Node* removed_object = removed_objects.back();
    removed_objects.pop_back();
    visit(removed_object->inputs);
  }
}

const KnownObject* CodeRoots::keep(const KnownObject& object) {
  Ref* slot = slot_of(object);
  kept_.push_front({Handle(slot), object.klass, slot});
  return &kept_.front();
}

}  // namespace bromo::compiler
