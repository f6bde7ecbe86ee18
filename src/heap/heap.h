#pragma once

#include <cstddef>
#include <string>

#include "heap/mutator.h"
#include "model/ref.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo::gc {

// Proof that no thread touches the heap. Only a Host can make one.
class WorldStopped {
  friend class Host;
  WorldStopped() = default;
};

// What the heap needs from the rest of the VM.
class Host {
 public:
  // Stops all other threads and runs `operation` on this one, which need not be a Java thread. Other
  // operations, collections among them, may run first.
  virtual void stop_the_world(FunctionRef<void(const WorldStopped&)> operation) = 0;

  virtual void for_each_mutator(const WorldStopped& world, FunctionRef<void(Mutator&)> visit) = 0;

  // Visits each slot in threads' frames, handles and lock stacks once; a slot may hold null. Then the mirror
  // of each running unloadable class, by value: its root slot is weak, and is updated with the others.
  virtual void visit_thread_roots(const WorldStopped& world, FunctionRef<void(Ref&)> visit_slot,
                                  FunctionRef<void(Ref)> keep_alive) = 0;

  // Weak root slots were cleared, so classes may have died. Called at the end of the pause, once no dead
  // object will have its class read again.
  virtual void weak_roots_cleared(const WorldStopped& world) = 0;

  // The list that take_pending_references() returns is no longer empty.
  virtual void references_pending(const WorldStopped& world) = 0;

  // Runs `wait`, which blocks and touches no object, in a state that lets the world be stopped meanwhile.
  virtual void wait_safely(FunctionRef<void()> wait) = 0;

 protected:
  ~Host() = default;
  static WorldStopped world_stopped() { return {}; }
};

enum class Cause : uint8_t {
  kAllocationFailure,
  kSystemGc,
  kMetadataThreshold,
  kMetadataExhausted,
  kStress,
  kRemark
};

enum class StoreBarrier : uint8_t {
  kCardMark,  // After each store of a reference.
  // Besides, while Mutator::log is not null, what a store overwrites and what a weak place yields go there.
  kLogAndCardMark,
};

// Everything that generated code may assume.
struct MutatorContract {
  StoreBarrier store_barrier;
  // Until the next safepoint, stores into a new instance or array need no barrier. The rare one that is not
  // young starts with dirty cards.
  bool new_instances_are_young;

  bool logs_references() const { return store_barrier == StoreBarrier::kLogAndCardMark; }
};

// Sizes the heap from the options, reserves the address space and picks the collector.
Result<void, std::string> initialize_heap(Host& host);
const MutatorContract& contract();

// The library's classes and fields are known, so the stress options may start collecting.
void enable_stress();

void attach(Mutator& mutator);
void detach(Mutator& mutator);

// Zeroed memory, whose header the caller writes before its next safepoint. May collect. Null when the heap is
// exhausted. `bytes` is a multiple of 8.
Ref allocate_slow(Mutator& mutator, size_t bytes);
inline Ref allocate(Mutator& mutator, size_t bytes) {
  const uint64_t top = mutator.top;
  if (top + (bytes >> kRefShift) > mutator.end) return allocate_slow(mutator, bytes);
  mutator.top = top + (bytes >> kRefShift);
  return Ref(static_cast<uint32_t>(top));
}

// Collects all generations and unloads classes. kMetadataExhausted also clears soft references. kSystemGc
// obeys DisableExplicitGC. kStress mostly collects the young generation alone.
void collect(Cause cause);

// Cleared references, chained through Reference.discovered.
bool has_pending_references();
Ref take_pending_references();

struct HeapUsage {
  size_t used;
  size_t committed;
  size_t max;
};
HeapUsage usage();

}  // namespace bromo::gc
