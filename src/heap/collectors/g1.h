#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "heap/collectors/concurrent.h"
#include "heap/regional_generation.h"
#include "heap/snapshot.h"

namespace bromo::gc {

// Garbage first (Detlefs, Flood, Heller and Printezis, 2004). Marking a snapshot frees the empty regions and
// finds the sparse ones, whose remembered sets are then built beside the program. The following young
// collections are mixed: they also evacuate as many of those regions, emptiest first, as the pause goal is
// predicted to allow.
class G1Collector final : public ConcurrentCollector {
 public:
  G1Collector(Host& host, const Settings& settings);

  StoreBarrier store_barrier() const override { return StoreBarrier::kLogAndCardMark; }

 private:
  using Index = RegionalGeneration::Index;

  size_t initiating_base() const override { return settings().max_heap; }
  bool is_still_reclaiming() const override { return !candidates_.empty(); }
  bool evacuate_young(const WorldStopped& world, Cause cause, bool starts_cycle) override;
  std::pair<size_t, bool> swept() override;
  bool follow_sweep() override;
  void collect_full(const WorldStopped& world, Cause cause, Effort effort) override;

  const MarkStartTops* watch_stores(const WorldStopped& world) override;
  bool mark_concurrently() override;
  void complete_marking(const WorldStopped& world) override;
  void abandon_marking(const WorldStopped& world) override;
  void drain_logs(Marker::Worker& worker);

  size_t garbage_in(Index index) const;
  // The work of evacuating a region, as the bytes that could be copied in the same time.
  size_t cost_of(Index index) const;
  std::vector<Index> choose_old_regions();
  void drop_candidates();

  RegionalGeneration& regions_;
  std::optional<Snapshot> snapshot_;
  std::deque<Index> candidates_;
  size_t least_regions_per_pause_ = 0;
  WordRange unremembered_;  // Still to be scanned for the candidates' remembered sets.
  double nanos_per_byte_ = 1;
};

}  // namespace bromo::gc
