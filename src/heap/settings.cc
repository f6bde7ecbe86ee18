#include "heap/settings.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "support/format.h"
#include "support/heap_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kLargestHeap = 31 * kGiB;
constexpr size_t kSmallestYoung = 256 * kKiB;
constexpr size_t kDefaultInitialYoung = 20 * kMiB;
constexpr size_t kCmsYoungPerWorker = 32 * kMiB;
constexpr int kCmsTenuringThreshold = 6;
constexpr int kG1PauseGoalMillis = 20;

Result<void, std::string> choose_collectors(HeapOptions& options, Settings& settings) {
  std::vector<const char*> chosen;
  const auto note = [&](bool flag, const char* name) {
    if (flag) chosen.push_back(name);
  };
  note(options.use_serial_gc, "UseSerialGC");
  note(options.use_conc_mark_sweep_gc, "UseConcMarkSweepGC");
  note(options.use_par_new_gc && !options.use_conc_mark_sweep_gc, "UseParNewGC");
  note(options.use_parallel_gc, "UseParallelGC");
  note(!options.use_parallel_gc && options.use_parallel_old_gc && was_set(&options.use_parallel_old_gc),
       "UseParallelOldGC");
  note(options.use_g1_gc, "UseG1GC");
  note(options.use_ref_count_gc, "UseRefCountGC");
  note(options.use_z_gc, "UseZGC");
  note(options.use_shenandoah_gc, "UseShenandoahGC");
  if (chosen.size() > 1) {
    return fmt::format("Multiple garbage collectors selected: -XX:+{} and -XX:+{}", chosen[0], chosen[1]);
  }
  if (options.use_ref_count_gc)
    return std::string("-XX:+UseRefCountGC selects a collector that Bromo does not have yet");
  if (options.use_z_gc || options.use_shenandoah_gc) {
    warn(fmt::format("-XX:+{} selects a collector that Bromo does not have; using G1", chosen[0]));
    options.use_z_gc = options.use_shenandoah_gc = false;
    options.use_g1_gc = true;
  }
  if (chosen.empty()) (options.max_gc_pause_millis != 0 ? options.use_g1_gc : options.use_parallel_gc) = true;

  if (options.use_g1_gc) {
    settings.young_collector = YoungCollector::kG1;
    settings.old_collector = OldCollector::kG1;
  } else if (options.use_conc_mark_sweep_gc) {
    options.use_par_new_gc |= !was_set(&options.use_par_new_gc);
    if (!was_set(&options.max_tenuring_threshold)) options.max_tenuring_threshold = kCmsTenuringThreshold;
    settings.young_collector = options.use_par_new_gc ? YoungCollector::kParNew : YoungCollector::kSerial;
    settings.old_collector = OldCollector::kCms;
  } else if (options.use_serial_gc || options.use_par_new_gc) {
    settings.young_collector = options.use_par_new_gc ? YoungCollector::kParNew : YoungCollector::kSerial;
    settings.old_collector = OldCollector::kSerialOld;
  } else {
    options.use_parallel_gc = true;
    settings.young_collector = YoungCollector::kParallelScavenge;
    settings.old_collector =
        options.use_parallel_old_gc ? OldCollector::kParallelOld : OldCollector::kSerialOld;
  }
  options.use_parallel_old_gc &= options.use_parallel_gc;
  return {};
}

void choose_workers(HeapOptions& options, Settings& settings) {
  if (options.parallel_gc_threads == 0) {
    // Beyond eight, memory rather than processors limits a pause.
    const int processors = processor_count();
    options.parallel_gc_threads = processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
  }

  if (options.conc_gc_threads == 0) options.conc_gc_threads = (options.parallel_gc_threads + 3) / 4;
  settings.workers = options.use_serial_gc ? 1 : static_cast<unsigned>(options.parallel_gc_threads);
  settings.concurrent_workers = static_cast<unsigned>(options.conc_gc_threads);
}

Result<void, std::string> choose_goals(HeapOptions& options, Settings& settings) {
  if (options.use_g1_gc && options.max_gc_pause_millis == 0) options.max_gc_pause_millis = kG1PauseGoalMillis;
  if (options.use_g1_gc || options.use_parallel_gc) {
    settings.pause_goal_nanos = int64_t{options.max_gc_pause_millis} * 1'000'000;
  }
  if (!options.use_g1_gc) return {};
  if (options.gc_pause_interval_millis != 0 &&
      options.gc_pause_interval_millis <= options.max_gc_pause_millis) {
    return fmt::format("-XX:GCPauseIntervalMillis={} must be greater than -XX:MaxGCPauseMillis={}",
                       options.gc_pause_interval_millis, options.max_gc_pause_millis);
  }
  const size_t wanted = options.g1_heap_region_size != 0 ? options.g1_heap_region_size
                        : settings.max_heap < 256 * kMiB ? kMiB
                                                         : std::max(settings.max_heap / 2048, 2 * kMiB);
  settings.region_size = options.g1_heap_region_size = std::bit_ceil(std::max(wanted, kMiB));
  if (settings.region_size > settings.max_heap / 2) {
    return fmt::format("-XX:G1HeapRegionSize={}m leaves fewer than two regions in a heap (-Xmx) of {}m",
                       settings.region_size / kMiB, settings.max_heap / kMiB);
  }
  return {};
}

Result<void, std::string> size_heap(HeapOptions& options, Settings& settings) {
  const auto share_of_memory = [&](double percentage) {
    const size_t memory = options.max_ram != 0 ? options.max_ram : physical_memory();
    return std::min(static_cast<size_t>(static_cast<double>(memory) * percentage / 100), kLargestHeap);
  };
  size_t max = options.max_heap_size;
  size_t initial = std::max(options.initial_heap_size, options.min_heap_size);
  if (max == 0) max = std::max({share_of_memory(options.max_ram_percentage), initial, 4 * kSmallestHeap});
  if (max < kSmallestHeap) return std::string("Too small maximum heap: -Xmx must be at least 2m");
  if (max > kLargestHeap) {
    return std::string("Too large heap: references have 32 bits, so -Xmx and -Xms may be at most 31g");
  }
  if (initial > max) {
    return std::string("Initial heap size set to a larger value than the maximum heap size (-Xms and -Xmx)");
  }
  if (options.initial_heap_size != 0 && options.initial_heap_size < kMiB) {
    return std::string("Too small initial heap: -Xms must be at least 1m");
  }
  if (initial == 0 && options.initial_ram_percentage > 0) {
    initial = std::min(share_of_memory(options.initial_ram_percentage), max);
  }
  settings.max_heap = options.max_heap_size = align_up(max, kHugePageSize);
  settings.initial_heap = options.initial_heap_size = initial;
  settings.min_heap = options.min_heap_size;
  return {};
}

void size_young_generation(HeapOptions& options, Settings& settings) {
  const size_t heap = settings.max_heap;
  const size_t parts = static_cast<size_t>(options.new_ratio) + 1;
  size_t max = options.new_ratio != 0 ? heap / parts : heap / 5 * 3;
  // CMS is chosen for its pauses, and has no goal by which to limit the young ones.
  if (options.use_conc_mark_sweep_gc && options.new_ratio == 0) {
    max = std::min(heap / 3, kCmsYoungPerWorker * settings.workers);
  }
  if (options.use_g1_gc && options.g1_young_gen_size != 0) {
    options.new_size = options.max_new_size = options.g1_young_gen_size;
  }
  max = options.max_new_size != 0 ? options.max_new_size : std::max(max, options.new_size);
  if (max >= heap) {
    BROMO_LOG(kWarning, LogTag::kGcErgo, "The young generation ({}k) must be smaller than the heap ({}k)",
              max / kKiB, heap / kKiB);
    max = heap / 8 * 7;
  }
  const size_t spare_addresses =
      kMaxHeapReservation - kImmortalCapacity - heap - 4 * kHugePageSize - settings.region_size;
  max = std::clamp(max, kSmallestYoung, spare_addresses / (options.use_g1_gc ? 11 : 5) * 3);

  size_t min = options.new_size;
  if (min == 0)
    min = std::max(kDefaultInitialYoung, settings.initial_heap / (options.new_ratio != 0 ? parts : 3));
  settings.max_young = options.max_new_size = max;
  settings.min_young = std::clamp(min, kSmallestYoung, max);
}

}  // namespace

Result<Settings, std::string> settle_options() {
  HeapOptions& options = heap_options();
  Settings settings{};
  TRY(choose_collectors(options, settings));
  TRY(size_heap(options, settings));
  choose_workers(options, settings);
  TRY(choose_goals(options, settings));
  size_young_generation(options, settings);
  return settings;
}

}  // namespace bromo::gc
