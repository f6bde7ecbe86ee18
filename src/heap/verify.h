#pragma once

#include <span>
#include <string>

#include "heap/cards.h"
#include "heap/heap.h"

namespace bromo::gc {

struct HeapShape {
  std::span<const WordRange> occupied;  // In address order. The first is the old generation's.
  const ObjectStarts& starts;
};

// Traces the heap afresh, sharing no state with the collectors, and describes the first thing that is wrong
// with a reference, a header, an object start or a card.
Result<void, std::string> verify_heap(const WorldStopped& world, Host& host, const HeapShape& shape);

// Under -XX:+VerifyHeap, fills freed memory with a pattern on which a stale reference soon faults.
void poison(WordRange freed);

}  // namespace bromo::gc
