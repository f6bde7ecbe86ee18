#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "heap/young_generation.h"
#include "support/result.h"

namespace bromo::gc {

enum class YoungCollector : uint8_t { kSerial, kParNew, kParallelScavenge, kG1 };
enum class OldCollector : uint8_t { kSerialOld, kParallelOld, kCms, kG1 };

// What the heap options come to, once checked against each other. Sizes are in bytes.
struct Settings {
  YoungCollector young_collector;
  OldCollector old_collector;
  unsigned workers;
  unsigned concurrent_workers;
  int64_t pause_goal_nanos;  // 0 if there is none.
  size_t region_size;        // 0 unless the old generation has regions.
  size_t max_heap;
  size_t min_heap;
  size_t initial_heap;
  size_t min_young;
  size_t max_young;

  // The old generation may come to hold the whole heap, so the young one's addresses are extra.
  // Packing young objects into regions can take more room than they had.
  size_t old_reservation() const {
    return region_size == 0 ? max_heap
                            : align_up(max_heap + 2 * max_young, std::max(region_size, kHugePageSize));
  }
  WordRange old_range() const { return {kHeapStart, kHeapStart + words_in(old_reservation())}; }
  YoungSizes young_reservation() const {
    return {.eden = align_up(max_young, kHugePageSize), .survivor = align_up(max_young / 3, kHugePageSize)};
  }
  // The last huge page lets a copy read past the last object.
  size_t reservation() const { return old_reservation() + young_reservation().total() + kHugePageSize; }
};

// Also writes what it chose back to the options.
Result<Settings, std::string> settle_options();

}  // namespace bromo::gc
