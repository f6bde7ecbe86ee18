#pragma once

#include <string_view>

#include "heap/heap.h"
#include "heap/memory.h"
#include "heap/references.h"
#include "heap/statistics.h"

namespace bromo::gc {

// What heap.h needs from a way of managing memory. Collectors live as long as the process.
class Collector {
 public:
  virtual ~Collector() = default;

  virtual StoreBarrier store_barrier() const { return StoreBarrier::kCardMark; }

  // These are thread-safe and never collect. They return nothing when it is time to.
  virtual WordRange allocate_object(Word words) = 0;
  virtual WordRange take_buffer(Word minimum, Word preferred) = 0;
  // Unlike an object, a buffer is not yet zero.
  virtual void zero_buffer(WordRange part) = 0;
  // Objects of this size must come from allocate_object().
  virtual Word buffer_limit() const = 0;

  // Collects as little as lets allocate_object() succeed. False if nothing does. Buffers have been retired.
  virtual bool make_room(const WorldStopped& world, Word words) = 0;
  // Called with the world running.
  virtual void collect(Cause cause) = 0;

  virtual HeapUsage usage() = 0;
  virtual PoolUsages pool_usages() = 0;
  virtual References& references() = 0;
};

// Stops the world and takes away the threads' allocation buffers.
void pause(Host& host, FunctionRef<void(const WorldStopped&)> operation);

}  // namespace bromo::gc
