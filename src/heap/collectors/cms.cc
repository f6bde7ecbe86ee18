#include "heap/collectors/cms.h"

#include "heap/free_list_generation.h"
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
            .scavenges_before_remark = options.cms_scavenge_before_remark,
            .duty_cycle_percent = options.cms_incremental_mode ? options.cms_incremental_duty_cycle : 100,
        };
      }()) {}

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
