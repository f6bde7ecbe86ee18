#include "heap/collectors/cms.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "model/root_table.h"
#include "support/heap_options.h"
#include "support/log.h"

namespace bromo::gc {
namespace {

constexpr int kDefaultInitiatingPercent = 92;

}  // namespace

CmsCollector::CmsCollector(Host& host, const Settings& settings)
    : ConcurrentCollector(host, settings, std::make_unique<FreeListGeneration>(settings.old_range()), [] {
        const HeapOptions& options = heap_options();
        const int percent = options.cms_initiating_occupancy_fraction;
        const bool only = options.use_cms_initiating_occupancy_only;
        return Traits{
            .initial_pause = "Pause Initial Mark",
            .sweep_phase = "Concurrent Sweep",
            .initiating_percent = percent < 0 && only ? kDefaultInitiatingPercent : percent,
            .adapts_initiation = !only,
            .unloads_classes = options.cms_class_unloading_enabled || options.cms_perm_gen_sweeping_enabled,
            .remarks_in_parallel = options.cms_parallel_remark_enabled,
            .waits_for_young_before_remark = !options.cms_scavenge_before_remark,
            .scavenges_before_remark = options.cms_scavenge_before_remark,
            .duty_cycle_percent = options.cms_incremental_mode ? options.cms_incremental_duty_cycle : 100,
        };
      }()) {}

const MarkStartTops* CmsCollector::watch_stores(const WorldStopped& /*world*/) {
  lists_.set_marking(true);
  return nullptr;
}

// Carries on marking, and scans the marked objects on changed cards again. In a pause, also the roots and the
// cards that are dirty now.
bool CmsCollector::rescan_cards(const WorldStopped* world) {
  const bool concurrently = world == nullptr;
  const WordRange range{kHeapStart, align_up(old().space().used().end, kCardWords)};
  // Until the first trace is through, most changed objects will be scanned anyway.
  TaskCounter stripes(concurrently && !is_precleaning() ? 0
                                                        : (range.size() + kStripeWords - 1) / kStripeWords);
  std::atomic<bool> yielded = false;
  const auto feed = [&](Marker::Worker& worker, unsigned number) {
    if (!concurrently && number == 0) marker().add_roots(*world, host(), worker);
    const auto rescan = [&](WordRange run) {
      std::memset(lists_.changed_card_at(run.begin), 0, run.size() / kCardWords);
      old().starts().for_each_object(run, [&](Ref object) {
        if (liveness().is_marked(object)) worker.rescan(object, run);
      });
    };
    while (const std::optional<size_t> index = stripes.claim()) {
      const Word begin = range.begin + *index * kStripeWords;
      const WordRange stripe{begin, std::min(begin + kStripeWords, range.end)};
      if (!concurrently) {
        for_each_dirty_run(card_at(begin), stripe, [&](WordRange run) { lists_.cleaning_cards(run); });
      }
      for_each_dirty_run(lists_.changed_card_at(begin), stripe, rescan);
      if (!worker.drain()) {
        yielded = true;
        return;
      }
    }
  };
  if (concurrently) return trace_concurrently(feed) && !yielded;
  trace_in_remark(feed);
  return true;
}

void CmsCollector::complete_marking(const WorldStopped& world) {
  marker().widen({kHeapStart, young().reserved().end});
  if (!unloads_classes()) {
    for (const Ref root : all_roots(RootStrength::kWeak)) {
      if (root && class_of(root).kind == ObjectKind::kMirror) marker().first_worker().add(root);
    }
  }
  rescan_cards(&world);
  lists_.set_marking(false);
}

void CmsCollector::abandon_marking(const WorldStopped& /*world*/) {
  const WordRange used = old().space().used();
  lists_.set_marking(false);
  std::memset(lists_.changed_card_at(used.begin), 0, used.size() / kCardWords + 1);
}

void CmsCollector::collect_full(const WorldStopped& world, Cause cause, Effort effort) {
  const HeapOptions& options = heap_options();
  if (cause == Cause::kAllocationFailure && is_marking()) {
    BROMO_LOG(kInfo, LogTag::kGc, "GC({}) Concurrent mode failure", next_id());
  }
  const bool prefers_sweeping = !options.use_cms_compact_at_full_collection ||
                                full_collections_since_compaction_ < options.cms_full_gcs_before_compaction;
  // After a failed promotion only compaction can put the young generation in order.
  if (prefers_sweeping && effort != Effort::kClearSoftReferences && !has_promotion_failed()) {
    ++full_collections_since_compaction_;
    mark_and_sweep(world, cause);
    if (collect_young(world, cause)) return;
  }
  full_collections_since_compaction_ = 0;
  ConcurrentCollector::collect_full(world, cause, effort);
}

}  // namespace bromo::gc
