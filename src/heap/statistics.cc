#include "heap/statistics.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "support/heap_options.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

struct Names {
  std::array<std::string_view, kPoolCount> pools;
  std::array<std::string_view, kCollectionKindCount> collectors;
};

Names names() {
  const HeapOptions& options = heap_options();
  if (options.use_g1_gc) {
    return {{"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
            {"G1 Young Generation", "G1 Old Generation"}};
  }
  if (options.use_parallel_gc) {
    return {{"PS Eden Space", "PS Survivor Space", "PS Old Gen"}, {"PS Scavenge", "PS MarkSweep"}};
  }
  const bool par_new = options.use_par_new_gc;
  const bool cms = options.use_conc_mark_sweep_gc;
  return {{par_new ? "Par Eden Space" : "Eden Space", par_new ? "Par Survivor Space" : "Survivor Space",
           cms ? "CMS Old Gen" : "Tenured Gen"},
          {par_new ? "ParNew" : "Copy", cms ? "ConcurrentMarkSweep" : "MarkSweepCompact"}};
}

constinit std::array<CollectionHistory, kCollectionKindCount> histories{};
constinit std::atomic<void (*)(const Collection&)> collection_listener = nullptr;
constinit std::atomic<uint64_t> ended_bytes = 0;

constinit std::mutex peaks_mutex;
constinit PoolUsages peaks{};

PoolUsages raise_peaks(const PoolUsages& usages) {
  const std::lock_guard lock(peaks_mutex);
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    peaks[pool] = {.used = std::max(peaks[pool].used, usages[pool].used),
                   .committed = std::max(peaks[pool].committed, usages[pool].committed),
                   .max = std::max(peaks[pool].max, usages[pool].max)};
  }
  return peaks;
}

}  // namespace

std::string_view pool_name(Pool pool) { return names().pools[pool]; }
std::string_view collector_name(CollectionKind kind) { return names().collectors[kind]; }

const CollectionHistory& history(CollectionKind kind) { return histories[kind]; }
void set_collection_listener(void (*listener)(const Collection&)) { collection_listener = listener; }

CollectionScope::CollectionScope(CollectionKind kind, Cause cause)
    : collection_{
          .kind = kind, .cause = cause, .start_uptime_nanos = uptime_nanos(), .before = pool_usages()} {
  raise_peaks(collection_.before);
}

CollectionScope::~CollectionScope() {
  CollectionHistory& record = histories[collection_.kind];
  collection_.number = record.last.number + 1;
  collection_.end_uptime_nanos = uptime_nanos();
  collection_.after = pool_usages();
  raise_peaks(collection_.after);
  record.last = collection_;
  record.total_nanos += collection_.end_uptime_nanos - collection_.start_uptime_nanos;
  if (auto* const listener = collection_listener.load()) listener(collection_);
}

HeapUsage peak_usage(Pool pool) { return raise_peaks(pool_usages())[pool]; }

void reset_peak_usage(Pool pool) {
  const std::lock_guard lock(peaks_mutex);
  peaks[pool] = {};
}

void count_ended_mutator(const Mutator& mutator) { ended_bytes += mutator.allocated_bytes(); }
uint64_t bytes_of_ended_mutators() { return ended_bytes; }

}  // namespace bromo::gc
