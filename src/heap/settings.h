#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "heap/young_generation.h"
#include "support/result.h"

namespace bromo::gc {

enum class YoungCollector : uint8_t { kSerial, kParNew, kParallelScavenge };
enum class OldCollector : uint8_t { kSerialOld, kParallelOld };

// What the heap options come to, once checked against each other. Sizes are in bytes.
struct Settings {
  YoungCollector young_collector;
  OldCollector old_collector;
  unsigned workers;
  size_t max_heap;
  size_t min_heap;
  size_t initial_heap;
  size_t min_young;
  size_t max_young;

  // The old generation may come to hold the whole heap, so the young one's addresses are extra.
  size_t old_reservation() const { return align_up(max_heap, kHugePageSize); }
  YoungSizes young_reservation() const {
    return {.eden = align_up(max_young, kHugePageSize), .survivor = align_up(max_young / 3, kHugePageSize)};
  }
  // The last huge page lets a copy read past the last object.
  size_t reservation() const { return old_reservation() + young_reservation().total() + kHugePageSize; }
};

// Also writes what it chose back to the options.
Result<Settings, std::string> settle_options();

}  // namespace bromo::gc
