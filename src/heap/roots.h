#pragma once

#include "heap/heap.h"
#include "heap/immortal.h"
#include "model/root_table.h"

namespace bromo::gc {

// Visits each slot outside the mortal heap that keeps an object alive, once. `keep_alive` gets the mirrors of
// running classes, whose own slots are weak.
inline void for_each_strong_root(const WorldStopped& world, Host& host, FunctionRef<void(Ref&)> visit,
                                 FunctionRef<void(Ref)> keep_alive) {
  host.visit_thread_roots(world, visit, keep_alive);
  for_each_immortal_root(visit);
  for (Ref& slot : all_roots(RootStrength::kStrong)) {
    if (slot) visit(slot);
  }
}

// Visits each slot outside the mortal heap, strong or weak, once.
inline void for_each_root(const WorldStopped& world, Host& host, FunctionRef<void(Ref&)> visit) {
  for_each_strong_root(world, host, visit, [](Ref /*mirror*/) {});
  for (Ref& slot : all_roots(RootStrength::kWeak)) {
    if (slot) visit(slot);
  }
}

}  // namespace bromo::gc
