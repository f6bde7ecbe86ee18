#pragma once

// What the heap tells the management beans.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "heap/heap.h"

namespace bromo::gc {

enum Pool : uint8_t { kEdenPool, kSurvivorPool, kOldPool, kPoolCount };
using PoolUsages = std::array<HeapUsage, kPoolCount>;

// A major collection frees old objects; a minor one is about the young generation.
enum CollectionKind : uint8_t { kMinorCollection, kMajorCollection, kCollectionKindCount };

// As HotSpot's users know them for the chosen collectors.
std::string_view pool_name(Pool pool);
std::string_view collector_name(CollectionKind kind);

// The collector's own figures, now.
PoolUsages pool_usages();

struct Collection {
  CollectionKind kind = kMinorCollection;
  Cause cause = Cause::kAllocationFailure;
  uint64_t number = 0;  // Among those of its kind, from 1.
  int64_t start_uptime_nanos = 0;
  int64_t end_uptime_nanos = 0;
  PoolUsages before{};
  PoolUsages after{};
};

// Written only in pauses, so any running thread may read it.
struct CollectionHistory {
  Collection last;
  int64_t total_nanos = 0;
};
const CollectionHistory& history(CollectionKind kind);

// `listener` is called at the end of each collection, with the world still stopped.
void set_collection_listener(void (*listener)(const Collection& collection));

// Records the collection that takes place while it lasts.
class CollectionScope {
 public:
  CollectionScope(CollectionKind kind, Cause cause);
  ~CollectionScope();
  CollectionScope(const CollectionScope&) = delete;

 private:
  Collection collection_;
};

// The most that a pool has held before a collection or when asked, since the last reset.
HeapUsage peak_usage(Pool pool);
void reset_peak_usage(Pool pool);

// What the threads that have ended allocated.
void count_ended_mutator(const Mutator& mutator);
uint64_t bytes_of_ended_mutators();

}  // namespace bromo::gc
