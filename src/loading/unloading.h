#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/heap.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Before about `bytes` of metadata are allocated. Collects if enough has piled up that might be dead, and
// throws OutOfMemoryError if even that leaves it over the limit.
Result<void> make_room_for_metadata(Thread& thread, size_t bytes, bool unloadable);

// Frees every loader and weak hidden class whose root slot a collection has cleared.
void unload_dead_classes(const gc::WorldStopped& world);

// Arrays and primitive types are not counted.
struct ClassCounts {
  uint64_t loaded;
  uint64_t unloaded;
};
ClassCounts class_counts();
void count_loaded_class();

}  // namespace bromo
