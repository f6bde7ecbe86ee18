#pragma once

#include <unordered_map>
#include <vector>

#include "heap/heap.h"
#include "runtime/thread.h"

namespace bromo::management {

// Who waits for which lock, and who holds it. It is good for one pause.
class LockGraph {
 public:
  explicit LockGraph(const gc::WorldStopped& world);

  // The holder of the monitor that `thread` is blocked on or waits in, or of the java.util.concurrent lock
  // that it is parked for. Null if there is none.
  Thread* owner_of_awaited_lock(const Thread& thread) const;

  // Each is a ring in which every thread needs the next one's lock.
  std::vector<std::vector<Thread*>> deadlocks(bool monitors_only) const;

 private:
  std::vector<Thread*> threads_;
  std::unordered_map<uint32_t, Thread*> monitor_owners_;  // By the bits of the Ref.
};

// The java.util.concurrent locks that each thread owns. Only a walk through the heap can find them.
std::unordered_map<const Thread*, std::vector<Ref>> owned_synchronizers(const gc::WorldStopped& world);

}  // namespace bromo::management
