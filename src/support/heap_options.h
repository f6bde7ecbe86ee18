#pragma once

#include "support/option_table.h"

// clang-format off
#define BROMO_HEAP_OPTIONS(FLAG, NUMBER, TEXT) \
  NUMBER(size_t, max_heap_size, MaxHeapSize, 0, 0, kAnySize, \
         "Largest heap, also `-Xmx`. 0 takes `MaxRAMPercentage` of memory") \
  NUMBER(size_t, initial_heap_size, InitialHeapSize, 0, 0, kAnySize, "Heap at start, also `-Xms`") \
  NUMBER(size_t, min_heap_size, MinHeapSize, 0, 0, kAnySize, "Smallest heap, also `-Xms`") \
  NUMBER(size_t, new_size, NewSize, 0, 0, kAnySize, "Young generation at start, also `-Xmn`") \
  NUMBER(size_t, max_new_size, MaxNewSize, 0, 0, kAnySize, "Largest young generation, also `-Xmn`") \
  NUMBER(size_t, max_ram, MaxRAM, 0, 0, kAnySize, \
         "Memory to size the heap from. 0 takes the machine's or the container's") \
  NUMBER(double, max_ram_percentage, MaxRAMPercentage, 25, 0, 100, "Largest heap, as a share of memory") \
  NUMBER(double, initial_ram_percentage, InitialRAMPercentage, 0, 0, 100, \
         "Heap at start, as a share of memory") \
  NUMBER(int, new_ratio, NewRatio, 0, 0, kAnyInt, \
         "Old generation's size over the young one's. 0 lets the young one use what the old one leaves") \
  NUMBER(int, survivor_ratio, SurvivorRatio, 8, 1, kAnyInt, "Eden's size over a survivor space's") \
  NUMBER(int, max_tenuring_threshold, MaxTenuringThreshold, 15, 0, 16, \
         "Young collections that an object survives before promotion, at most") \
  NUMBER(int, target_survivor_ratio, TargetSurvivorRatio, 50, 0, 100, \
         "Percentage of a survivor space above which objects are promoted sooner") \
  NUMBER(size_t, pretenure_size_threshold, PretenureSizeThreshold, 0, 0, kAnySize, \
         "Objects of this size start in the old generation. 0 takes half of Eden") \
  NUMBER(int, gc_time_ratio, GCTimeRatio, 99, 0, kAnyInt, \
         "The heap grows while the program runs less than this many times as long as the collector") \
  NUMBER(int, max_gc_pause_millis, MaxGCPauseMillis, 0, 0, kAnyInt, \
         "Goal for pauses under Parallel Scavenge and G1. Alone it selects G1, whose default is 20") \
  NUMBER(int, gc_pause_interval_millis, GCPauseIntervalMillis, 0, 0, kAnyInt, \
         "G1 grows the young generation until its pauses are this far apart") \
  FLAG(use_adaptive_size_policy, UseAdaptiveSizePolicy, true, \
       "Let Parallel Scavenge size the survivor spaces and choose the tenuring age") \
  FLAG(use_gc_overhead_limit, UseGCOverheadLimit, true, \
       "Throw OutOfMemoryError once five full collections in a row leave under 2% of the heap free") \
  FLAG(use_transparent_huge_pages, UseTransparentHugePages, true, \
       "Ask for huge pages beyond the first 2 MB of each space") \
  NUMBER(int, soft_ref_lru_policy_ms_per_mb, SoftRefLRUPolicyMSPerMB, 1000, 0, kAnyInt, \
         "Milliseconds that an unused soft reference lives for each free megabyte") \
  NUMBER(int, parallel_gc_threads, ParallelGCThreads, 0, 0, 1024, \
         "Workers in a pause. 0 follows the processor count") \
  FLAG(use_serial_gc, UseSerialGC, false, "Collect with Serial and Serial Old") \
  FLAG(use_par_new_gc, UseParNewGC, false, "Collect the young generation with ParNew") \
  FLAG(use_conc_mark_sweep_gc, UseConcMarkSweepGC, false, "Collect the old generation with CMS") \
  FLAG(use_parallel_gc, UseParallelGC, false, "Collect with Parallel Scavenge") \
  FLAG(use_parallel_old_gc, UseParallelOldGC, true, "Pair Parallel Scavenge with Parallel Old") \
  FLAG(use_g1_gc, UseG1GC, false, "Collect with G1") \
  FLAG(use_ref_count_gc, UseRefCountGC, false, "Collect by reference counting") \
  FLAG(use_z_gc, UseZGC, false, "Collect with the lowest-pause collector, and say which on stderr") \
  FLAG(use_shenandoah_gc, UseShenandoahGC, false, "The same as `UseZGC`") \
  NUMBER(int, conc_gc_threads, ConcGCThreads, 0, 0, 1024, \
         "Workers that mark beside the program. 0 takes a quarter of `ParallelGCThreads`") \
  NUMBER(int, cms_initiating_occupancy_fraction, CMSInitiatingOccupancyFraction, -1, -1, 100, \
         "Percentage of the old generation at which a CMS cycle starts, at the latest") \
  FLAG(use_cms_initiating_occupancy_only, UseCMSInitiatingOccupancyOnly, false, \
       "Start a CMS cycle at that percentage (92 unless set) and never sooner") \
  FLAG(cms_parallel_remark_enabled, CMSParallelRemarkEnabled, true, "Remark with all workers") \
  FLAG(cms_scavenge_before_remark, CMSScavengeBeforeRemark, false, \
       "Collect the young generation just before the remark") \
  FLAG(cms_class_unloading_enabled, CMSClassUnloadingEnabled, true, "Unload classes in CMS's cycles") \
  FLAG(cms_perm_gen_sweeping_enabled, CMSPermGenSweepingEnabled, false, \
       "An older name of `CMSClassUnloadingEnabled`") \
  FLAG(use_cms_compact_at_full_collection, UseCMSCompactAtFullCollection, true, \
       "Let CMS's full collections compact even when sweeping would do") \
  NUMBER(int, cms_full_gcs_before_compaction, CMSFullGCsBeforeCompaction, 0, 0, kAnyInt, \
         "Full collections that only sweep, between two that compact") \
  FLAG(cms_incremental_mode, CMSIncrementalMode, false, "Do CMS's concurrent work in short slices") \
  NUMBER(int, cms_incremental_duty_cycle, CMSIncrementalDutyCycle, 10, 1, 100, \
         "Percentage of the time that those slices take") \
  NUMBER(size_t, g1_heap_region_size, G1HeapRegionSize, 0, 0, 512 * kMiB, \
         "Size of G1's regions, rounded up to a power of two. 0 follows the heap's size") \
  NUMBER(size_t, g1_young_gen_size, G1YoungGenSize, 0, 0, kAnySize, "`-Xmn` for G1") \
  NUMBER(int, initiating_heap_occupancy_percent, InitiatingHeapOccupancyPercent, -1, -1, 100, \
         "Percentage of the heap that old objects fill when G1 starts marking, at the latest") \
  NUMBER(int, g1_mixed_gc_live_threshold_percent, G1MixedGCLiveThresholdPercent, 85, 0, 100, \
         "G1 does not evacuate old regions that are fuller than this") \
  NUMBER(int, g1_heap_waste_percent, G1HeapWastePercent, 5, 0, 100, \
         "Garbage that G1 leaves in old regions, as a percentage of them") \
  NUMBER(int, g1_mixed_gc_count_target, G1MixedGCCountTarget, 8, 1, kAnyInt, \
         "Mixed collections after one marking, at most, whatever the pause goal") \
  FLAG(disable_explicit_gc, DisableExplicitGC, false, "Ignore `System.gc()`") \
  FLAG(explicit_gc_invokes_concurrent, ExplicitGCInvokesConcurrent, false, \
       "Under CMS and G1, `System.gc()` runs a concurrent cycle and waits for it") \
  FLAG(always_pre_touch, AlwaysPreTouch, false, "Touch the heap's pages when they are committed") \
  FLAG(class_unloading, ClassUnloading, true, "Unload unreachable classes; `-Xnoclassgc` turns it off") \
  FLAG(verify_heap, VerifyHeap, false, "Check the heap before and after each collection") \
  NUMBER(int, collect_at_allocation, CollectAtAllocation, 0, 0, kAnyInt, \
         "Collect at every Nth allocation, to expose stale references") \
  FLAG(collect_at_every_safepoint, CollectAtEverySafepoint, false, \
       "Collect wherever a collection is allowed, to expose stale references")
// clang-format on

namespace bromo {

struct HeapOptions {
  BROMO_OPTION_FIELDS(BROMO_HEAP_OPTIONS)
};

inline HeapOptions& heap_options() {
  static constinit HeapOptions options;
  return options;
}

}  // namespace bromo
