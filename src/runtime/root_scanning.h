#pragma once

#include "heap/heap.h"

namespace bromo {

// The runtime as the heap sees it.
class RuntimeHost final : public gc::Host {
 public:
  using gc::Host::world_stopped;

  void stop_the_world(FunctionRef<void(const gc::WorldStopped&)> operation) override;
  void wait_safely(FunctionRef<void()> wait) override;
  void for_each_mutator(const gc::WorldStopped& world, FunctionRef<void(gc::Mutator&)> visit) override;
  void visit_thread_roots(const gc::WorldStopped& world, FunctionRef<void(Ref&)> visit_slot,
                          FunctionRef<void(Ref)> keep_alive) override;
  void weak_roots_cleared(const gc::WorldStopped& world) override;
  void references_pending(const gc::WorldStopped& world) override;
};

}  // namespace bromo
