#include "heap/collectors/g1.h"

#include <algorithm>

#include "support/heap_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {

G1Collector::G1Collector(Host& host, const Settings& settings)
    : ConcurrentCollector(host, settings,
                          std::make_unique<RegionalGeneration>(settings.old_range(), settings.region_size),
                          {.initial_pause = "Pause Young (Concurrent Start)",
                           .sweep_phase = "Concurrent Cleanup",
                           .initiating_percent = heap_options().initiating_heap_occupancy_percent,
                           .adapts_initiation = true,
                           .unloads_classes = true,
                           .remarks_in_parallel = true,
                           .waits_for_young_before_remark = false,
                           .scavenges_before_remark = false,
                           .duty_cycle_percent = 100}),
      regions_(static_cast<RegionalGeneration&>(old())) {
  BROMO_LOG(kInfo, LogTag::kGcInit, "Heap Region Size: {}M", settings.region_size / kMiB);
}

const MarkStartTops* G1Collector::watch_stores(const WorldStopped& world) {
  const MarkStartTops& tops = regions_.record_tops();
  snapshot_.emplace(world, host(), tops, liveness(), old().space().used().end);
  return &tops;
}

// Ends even while the program goes on logging, since the snapshot is finite.
void G1Collector::drain_logs(Marker::Worker& worker) {
  while (worker.drain()) {
    const std::vector<Ref> logged = snapshot_->take();
    if (logged.empty()) return;
    for (const Ref object : logged) worker.add(object);
  }
}

bool G1Collector::mark_concurrently() {
  return trace_concurrently([&](Marker::Worker& worker, unsigned /*number*/) { drain_logs(worker); });
}

void G1Collector::complete_marking(const WorldStopped& world) {
  snapshot_->close(world, host());
  // Compiled code may rest on classes that it never loads from their weak slots. It must outlive its frames.
  host().visit_thread_roots(
      world, [](Ref& /*slot*/) {}, [&](Ref object) { marker().first_worker().add(object); });
  trace_in_remark([&](Marker::Worker& worker, unsigned /*number*/) { drain_logs(worker); });
  snapshot_.reset();
}

void G1Collector::abandon_marking(const WorldStopped& world) {
  snapshot_->close(world, host());
  snapshot_.reset();
}

size_t G1Collector::garbage_in(Index index) const {
  return regions_.region_bytes() - bytes_in(regions_.region(index).live_words);
}

size_t G1Collector::cost_of(Index index) const {
  constexpr size_t kBytesCopiedPerCardScanned = 128;
  const RegionalGeneration::Region& region = regions_.region(index);
  return bytes_in(region.live_words) + region.cards.size() * kBytesCopiedPerCardScanned;
}

std::pair<size_t, bool> G1Collector::swept() {
  const HeapOptions& options = heap_options();
  std::vector<Index> sparse = regions_.sparse_regions(options.g1_mixed_gc_live_threshold_percent / 100.0);
  // The fullest ones cost the most and yield the least, so some garbage is left in them.
  size_t tolerated = old().used_bytes() / 100 * static_cast<size_t>(options.g1_heap_waste_percent);
  for (; !sparse.empty() && garbage_in(sparse.back()) <= tolerated; sparse.pop_back()) {
    tolerated -= garbage_in(sparse.back());
  }
  size_t garbage = 0;
  for (const Index index : sparse) {
    regions_.start_remembering(index);
    garbage += garbage_in(index);
  }
  candidates_.assign(sparse.begin(), sparse.end());
  least_regions_per_pause_ = sparse.size() / static_cast<size_t>(options.g1_mixed_gc_count_target) + 1;
  unremembered_ = old().space().used();
  return {old().used_bytes() - garbage, !sparse.empty()};
}

bool G1Collector::follow_sweep() {
  constexpr Word kStepWords = words_in(128 * kKiB);
  regions_.remember_slots_in({unremembered_.begin, unremembered_.begin + kStepWords});
  unremembered_.begin += kStepWords;
  return !unremembered_.empty();
}

void G1Collector::drop_candidates() {
  for (const Index index : candidates_) regions_.stop_remembering(index);
  candidates_.clear();
}

std::vector<G1Collector::Index> G1Collector::choose_old_regions() {
  const auto affordable =
      static_cast<size_t>(static_cast<double>(settings().pause_goal_nanos) / nanos_per_byte_);
  size_t cost = policy().expected_copying();
  size_t room_needed = policy().expected_promotion() + regions_.region_bytes();
  // Each pause must free more than it promotes. Only a target that the user set asks for more than that.
  size_t least_regions = 0;
  for (size_t freed = 0; least_regions < candidates_.size() && freed <= 2 * policy().expected_promotion();
       ++least_regions) {
    freed += garbage_in(candidates_[least_regions]);
  }
  if (was_set(&heap_options().g1_mixed_gc_count_target)) least_regions = least_regions_per_pause_;
  std::vector<Index> chosen;
  for (; !candidates_.empty(); candidates_.pop_front()) {
    const Index next = candidates_.front();
    cost += cost_of(next);
    room_needed += bytes_in(regions_.region(next).live_words) / 16 * 17;
    if (room_needed > old().free_bytes() || (cost > affordable && chosen.size() >= least_regions)) break;
    chosen.push_back(next);
  }
  return chosen;
}

bool G1Collector::evacuate_young(const WorldStopped& world, Cause cause, bool starts_cycle) {
  if (starts_cycle) drop_candidates();
  const std::vector<Index> condemned = is_idle() ? choose_old_regions() : std::vector<Index>();
  size_t old_cost = 0;
  for (const Index index : condemned) old_cost += cost_of(index);
  const unsigned id = next_id();
  using Kind = RegionalGeneration::Kind;
  const auto humongous = [&] {
    return regions_.count(Kind::kHumongous) + regions_.count(Kind::kHumongousRest);
  };
  const bool logs = log_enabled(LogLevel::kInfo, LogTag::kGcHeap);
  const size_t old_before = logs ? regions_.count(Kind::kOld) : 0;
  const size_t humongous_before = logs ? humongous() : 0;

  int64_t start_nanos = 0;
  const auto prepare = [&] {
    start_nanos = monotonic_nanos();
    regions_.review_watched();
    regions_.condemn(condemned);
  };
  const auto finish = [&](const ScavengeResult& result) {
    regions_.remember(result.remembered);
    // A marking stack may hold a humongous object that nothing else refers to.
    regions_.free_evacuated(condemned, !is_marking());
    const size_t cost = result.copied_young_bytes() + old_cost;
    if (cost > 256 * kKiB) {
      nanos_per_byte_ = (nanos_per_byte_ +
                         static_cast<double>(monotonic_nanos() - start_nanos) / static_cast<double>(cost)) /
                        2;
    }
    BROMO_LOG(kInfo, LogTag::kGcHeap, "GC({}) Old regions: {}->{}", id, old_before,
              regions_.count(Kind::kOld));
    BROMO_LOG(kInfo, LogTag::kGcHeap, "GC({}) Humongous regions: {}->{}", id, humongous_before, humongous());
  };
  return evacuate(world,
                  {.title = starts_cycle        ? "Pause Young (Concurrent Start)"
                            : condemned.empty() ? "Pause Young (Normal)"
                                                : "Pause Young (Mixed)",
                   .cause = cause,
                   .promotes_all = starts_cycle,
                   .zones = &regions_.zones(),
                   .old_work_bytes = old_cost},
                  prepare, finish);
}

void G1Collector::collect_full(const WorldStopped& world, Cause cause, Effort effort) {
  ConcurrentCollector::collect_full(world, cause, effort);
  candidates_.clear();
}

}  // namespace bromo::gc
