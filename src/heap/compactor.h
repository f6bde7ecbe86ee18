#pragma once

#include <span>

#include "heap/heap.h"
#include "heap/marker.h"
#include "heap/old_generation.h"
#include "heap/workers.h"

namespace bromo::gc {

struct CompactionSetting {
  Host& host;
  Liveness& liveness;
  OldGeneration& old;
  Workers& workers;
  unsigned worker_count;
  // The parts of the heap that hold objects, in address order. The first is the old generation's.
  std::span<const WordRange> occupied;
  // Garbage that may stay at the bottom of the heap, if that spares moving the objects around it.
  Word tolerated_waste;
};

// Slides all marked objects to the bottom of the heap in one pass, keeping their order, and returns where
// they end. An object's new place is its card's plus the live words before it on that card, so no header is
// overwritten (Kermany and Petrank, "The Compressor", 2006). Leaves `liveness` clear.
Word compact(const WorldStopped& world, const CompactionSetting& setting);

}  // namespace bromo::gc
