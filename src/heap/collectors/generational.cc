#include "heap/collectors/generational.h"

#include <algorithm>

#include "heap/compactor.h"
#include "heap/scavenger.h"
#include "heap/verify.h"
#include "support/heap_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

constexpr unsigned kStressCollectionsPerFull = 13;
constexpr Word kPrefaultStep = words_in(4 * kMiB);
constexpr unsigned kFutileCollectionLimit = 5;

struct Names {
  std::string_view collector;
  std::string_view young;
  std::string_view old;
};

Names names_of(const Settings& settings) {
  const std::string_view young = settings.young_collector == YoungCollector::kSerial ? "DefNew" : "ParNew";
  switch (settings.old_collector) {
    case OldCollector::kSerialOld:
      if (settings.young_collector == YoungCollector::kParallelScavenge)
        return {"Parallel", "PSYoungGen", "PSOldGen"};
      return {settings.young_collector == YoungCollector::kSerial ? "Serial" : "ParNew", young, "Tenured"};
    case OldCollector::kParallelOld:
      return {"Parallel", "PSYoungGen", "ParOldGen"};
    case OldCollector::kCms:
      return {"Concurrent Mark Sweep", young, "CMS"};
    case OldCollector::kG1:
      return {"G1", "G1 Young", "G1 Old"};
  }
  fatal("unknown old collector");
}

// Objects of this size start in the old generation.
size_t pretenuring_size(const Settings& settings) {
  size_t size = settings.region_size != 0 ? settings.region_size / 2 : settings.max_heap;
  if (heap_options().pretenure_size_threshold != 0)
    size = std::min(size, heap_options().pretenure_size_threshold);
  return size;
}

void log_ages(unsigned id, const ScavengeResult& result, size_t survivor_bytes, unsigned threshold) {
  const HeapOptions& options = heap_options();
  BROMO_LOG(kDebug, LogTag::kGcAge,
            "GC({}) Desired survivor size {} bytes, new threshold {} (max threshold {})", id,
            survivor_bytes * static_cast<size_t>(options.target_survivor_ratio) / 100, threshold,
            options.max_tenuring_threshold);
  size_t total = 0;
  for (unsigned age = 1; age <= kMaxAge; ++age) {
    const size_t bytes = result.survivor_bytes[age];
    total += bytes;
    if (bytes == 0) continue;
    BROMO_LOG(kTrace, LogTag::kGcAge, "GC({}) - age {:3}: {:10} bytes, {:10} total", id, age, bytes, total);
  }
}

}  // namespace

GenerationalCollector::GenerationalCollector(Host& host, const Settings& settings,
                                             std::unique_ptr<OldGeneration> old)
    : host_(host),
      settings_(settings),
      old_(std::move(old)),
      young_(old_->space().reserved().end, settings.young_reservation()),
      liveness_(young_.reserved().end),
      stacks_(settings.workers),
      policy_(settings),
      buffer_limit_(words_in(pretenuring_size(settings))),
      last_pause_end_nanos_(monotonic_nanos()) {
  open_pages({young_.reserved().end, kHeapStart + words_in(settings.reservation())});
  resize(0);
  if (heap_options().always_pre_touch) {
    for (Space* space : young_.spaces()) space->touch();
    touch_pages({kHeapStart, kHeapStart + words_in(committed_old_bytes())});
  }
  BROMO_LOG(kInfo, LogTag::kGc, "Using {}", names_of(settings).collector);
  BROMO_LOG(kInfo, LogTag::kGcInit, "Heap Initial Capacity: {}M", usage().committed / kMiB);
  BROMO_LOG(kInfo, LogTag::kGcInit, "Heap Max Capacity: {}M", settings.max_heap / kMiB);
  BROMO_LOG(kInfo, LogTag::kGcInit, "Parallel Workers: {}", settings.workers);
}

WordRange GenerationalCollector::take_buffer(Word minimum, Word preferred) {
  Space& eden = young_.eden();
  const WordRange buffer = eden.take(minimum, std::min(preferred, words_in(eden.capacity_bytes()) / 64));
  if (buffer.begin / kPrefaultStep != buffer.end / kPrefaultStep) prepare_pages();
  return buffer;
}

// Once the heap is growing, keeps fresh pages ahead of allocation, and of what the next pause will copy.
void GenerationalCollector::prepare_pages() {
  if (young_survival_ < 0) return;
  Space& eden = young_.eden();
  eden.expect_use(std::min(eden.used_bytes() + 3 * bytes_in(kPrefaultStep), eden.capacity_bytes()));
  const auto share_of_eden = [&](double share) {
    return static_cast<size_t>(share * static_cast<double>(eden.used_bytes()));
  };
  young_.to().expect_use(std::min(share_of_eden(young_survival_), young_.to().capacity_bytes()));
  old_->space().expect_use(
      std::min(old_->footprint_bytes() + share_of_eden(promotion_rate_), old_->capacity_bytes()));
}

bool GenerationalCollector::is_pretenured(Word words) {
  return words >= buffer_limit_ || bytes_in(words) > young_.eden().capacity_bytes() / 2;
}

WordRange GenerationalCollector::allocate_object(Word words) {
  if (is_pretenured(words)) return allocate_old(words);
  const WordRange object = take_buffer(words, words);
  zero_buffer(object);
  return object;
}

WordRange GenerationalCollector::allocate_old(Word words) {
  WordRange object;
  {
    const std::lock_guard lock(old_allocation_mutex_);
    if (old_->used_bytes() + bytes_in(words) > old_allowance_) return {};
    const WordRange buffer = old_->take_buffer(words, words);
    if (buffer.empty()) return {};
    object = {buffer.begin, buffer.begin + words};
    old_->space().zero(buffer);
    old_->retire_buffer(buffer, object.end);
  }
  old_->starts().record<true>(object.begin, words);
  fill_cards(object, kDirtyCard);  // As the mutator's contract promises.
  return object;
}

size_t GenerationalCollector::free_bytes() const {
  return settings_.max_heap - std::min(settings_.max_heap, old_->used_bytes());
}

void GenerationalCollector::resize(size_t reserved_old_bytes) {
  const size_t old_bytes = old_->footprint_bytes() + reserved_old_bytes;
  young_.resize(policy_.young_sizes(old_bytes + young_.from().used_bytes()));
  old_->set_capacity(settings_.max_heap - std::min(settings_.max_heap, young_.capacity_bytes()));
  old_allowance_ = std::max(old_allowance(), old_->used_bytes() + reserved_old_bytes);
}

bool GenerationalCollector::fit(Word words) {
  if (!is_pretenured(words)) return bytes_in(words) <= young_.eden().free_bytes();
  if (bytes_in(words) > free_bytes()) return false;
  resize(old_->footprint_of(words));
  return is_pretenured(words) ? old_->can_allocate(words) : fit(words);
}

bool GenerationalCollector::promotion_fits() const {
  return std::min(policy_.expected_promotion(), young_.used_bytes()) <= old_->free_bytes();
}

bool GenerationalCollector::old_needs_collecting(size_t incoming_bytes) const {
  return old_->used_bytes() + incoming_bytes > policy_.old_target() || !promotion_fits();
}

bool GenerationalCollector::make_room(const WorldStopped& world, Word words) {
  constexpr Cause kCause = Cause::kAllocationFailure;
  if (!old_needs_collecting(is_pretenured(words) ? bytes_in(words) : 0) && collect_young(world, kCause) &&
      fit(words)) {
    return true;
  }
  const auto is_nearly_full = [&] { return old_->footprint_bytes() > settings_.max_heap / 50 * 49; };
  if (futile_collections_ == 0) collect_full(world, kCause, Effort::kNormal);
  if (futile_collections_ != 0 || is_nearly_full() || !fit(words)) {
    collect_full(world, kCause, Effort::kClearSoftReferences);
  }
  futile_collections_ = is_nearly_full() ? futile_collections_ + 1 : 0;
  if (futile_collections_ >= kFutileCollectionLimit && heap_options().use_gc_overhead_limit) {
    futile_collections_ = 0;
    return false;
  }
  return fit(words);
}

void GenerationalCollector::collect(Cause cause) {
  pause(host_, [&](const WorldStopped& world) { collect_in_pause(world, cause); });
}

void GenerationalCollector::collect_in_pause(const WorldStopped& world, Cause cause) {
  if (cause == Cause::kStress && ++stress_collections_ % kStressCollectionsPerFull != 0 &&
      collect_young(world, cause)) {
    return;
  }
  collect_full(world, cause,
               cause == Cause::kMetadataExhausted   ? Effort::kClearSoftReferences
               : cause == Cause::kMetadataThreshold ? Effort::kNormal
                                                    : Effort::kNoWaste);
}

void GenerationalCollector::keep_recent_soft_references() {
  references_.keep_soft_for(settings_.max_heap - std::min(settings_.max_heap, policy_.live_bytes()));
}

Marker::Setting GenerationalCollector::marker_setting(WordRange traced, unsigned max_workers) {
  return {.liveness = liveness_,
          .references = references_,
          .workers = workers_,
          .max_workers = max_workers,
          .traced = traced};
}

unsigned GenerationalCollector::workers_for(size_t bytes, size_t bytes_per_worker) const {
  if (was_set(&heap_options().parallel_gc_threads)) return settings_.workers;
  return static_cast<unsigned>(std::clamp<size_t>(bytes / bytes_per_worker, 1, settings_.workers));
}

SizePolicy::Timing GenerationalCollector::end_pause(const PauseLog& log) {
  const int64_t pause_nanos = log.elapsed_nanos();
  const int64_t now = monotonic_nanos();
  return {.running_nanos = now - pause_nanos - std::exchange(last_pause_end_nanos_, now),
          .pause_nanos = pause_nanos};
}

bool GenerationalCollector::collect_young(const WorldStopped& world, Cause cause) {
  return evacuate(world, {.title = "Pause Young", .cause = cause});
}

bool GenerationalCollector::evacuate(const WorldStopped& world, const Evacuation& evacuation,
                                     FunctionRef<void()> prepare,
                                     FunctionRef<void(const ScavengeResult&)> finish) {
  verify(world, "before");
  const unsigned id = take_id();
  const Occupancies before = occupancies();
  const CollectionScope scope(kMinorCollection, evacuation.cause);
  const PauseLog log(id, fmt::format("{} ({})", evacuation.title, cause_name(evacuation.cause)),
                     usage().used);
  // Scanning the card table is work too.
  const size_t work_bytes = policy_.expected_copying() + evacuation.old_work_bytes + old_->used_bytes() / 512;
  const unsigned worker_count =
      settings_.young_collector == YoungCollector::kSerial ? 1 : workers_for(work_bytes, 256 * kKiB);
  BROMO_LOG(kInfo, LogTag::kGcTask, "GC({}) Using {} workers of {} for evacuation", id, worker_count,
            settings_.workers);

  prepare();
  keep_recent_soft_references();
  const ScavengeResult result =
      scavenge(world, {.host = host_,
                       .young = young_,
                       .old = *old_,
                       .references = references_,
                       .workers = workers_,
                       .stacks = stacks_,
                       .worker_count = worker_count,
                       .tenuring_threshold = evacuation.promotes_all ? 0 : policy_.tenuring_threshold(),
                       .zones = evacuation.zones,
                       .condemns_old_regions = evacuation.old_work_bytes != 0});
  SizePolicy::Timing timing = end_pause(log);
  if (evacuation.old_work_bytes != 0) {
    // The young generation's size is judged by its own part of the pause.
    const auto young_work = static_cast<double>(result.copied_young_bytes());
    const double share = young_work / (young_work + static_cast<double>(evacuation.old_work_bytes));
    timing.pause_nanos = static_cast<int64_t>(static_cast<double>(timing.pause_nanos) * share);
  }
  if (evacuation.cause == Cause::kAllocationFailure)
    policy_.young_collected(result, before.from.used, timing);
  if (result.promotion_failed) {
    BROMO_LOG(kInfo, LogTag::kGc, "GC({}) {}", id,
              evacuation.zones != nullptr ? "Evacuation failed" : "Promotion failed");
    log.finish(usage());
    promotion_failed_ = true;
    return false;
  }
  finish(result);
  const auto collected = static_cast<double>(before.eden.used + before.from.used + 1);
  young_survival_ =
      policy_.tenuring_threshold() == 0 ? 0 : static_cast<double>(result.copied_young_bytes()) / collected;
  promotion_rate_ = static_cast<double>(result.promoted_bytes) / collected;
  poison(young_.eden().used());
  poison(young_.from().used());
  young_.flip();
  resize(0);
  old_->release_beyond(policy_.old_target());
  log_ages(id, result, young_.to().capacity_bytes(), policy_.tenuring_threshold());
  log_spaces(id, before);
  log.finish(usage());
  verify(world, "after");
  references_.publish(world, host_);
  return true;
}

void GenerationalCollector::collect_full(const WorldStopped& world, Cause cause, Effort effort) {
  if (!std::exchange(promotion_failed_, false)) verify(world, "before");
  const unsigned id = take_id();
  const Occupancies before = occupancies();
  const size_t used = usage().used;
  const CollectionScope scope(kMajorCollection, cause);
  const PauseLog log(id, fmt::format("Pause Full ({})", cause_name(cause)), used);
  const bool parallel =
      settings_.old_collector == OldCollector::kParallelOld || settings_.old_collector == OldCollector::kG1;
  const unsigned worker_count = parallel ? workers_for(used, 4 * kMiB) : 1;
  BROMO_LOG(kInfo, LogTag::kGcTask, "GC({}) Using {} workers of {} for full compaction", id, worker_count,
            settings_.workers);

  if (effort == Effort::kClearSoftReferences) {
    references_.clear_all_soft();
  } else {
    keep_recent_soft_references();
  }
  bool weak_roots_cleared = false;
  {
    const PhaseLog phase(id, "Marking Phase");
    Marker marker(marker_setting({kHeapStart, young_.reserved().end}, worker_count));
    marker.trace(worker_count, [&](Marker::Worker& worker, unsigned number) {
      if (number == 0) marker.add_roots(world, host_, worker);
    });
    weak_roots_cleared = marker.process_weak(world);
  }
  {
    const PhaseLog phase(id, "Compaction Phase");
    const std::array<WordRange, 4> ranges = occupied();
    const Word tolerated_waste = effort == Effort::kNormal ? ranges[0].size() / 32 : 0;
    const Word end = compact(world, {.host = host_,
                                     .liveness = liveness_,
                                     .old = *old_,
                                     .workers = workers_,
                                     .worker_count = worker_count,
                                     .occupied = ranges,
                                     .tolerated_waste = tolerated_waste});
    fill_cards(ranges[0], 0);
    old_->card_pages().cards_rewritten();
    poison({std::min(end, ranges[0].end), ranges[0].end});
    old_->compacted(end);
    for (Space* space : young_.spaces()) {
      poison(space->used());
      space->clear();
    }
  }

  const bool shrink = cause == Cause::kSystemGc;
  policy_.old_collected(old_->used_bytes(), end_pause(log), shrink);
  resize(0);
  old_->release_beyond(shrink ? committed_old_bytes() : policy_.old_target());
  if (shrink && !heap_options().always_pre_touch) {
    for (Space* space : young_.spaces()) space->release_beyond(0);
  }
  log_spaces(id, before);
  log.finish(usage());
  verify(world, "after");
  references_.publish(world, host_);
  if (weak_roots_cleared) host_.weak_roots_cleared(world);
}

std::array<WordRange, 4> GenerationalCollector::occupied() {
  const std::array<Space*, 3> young = young_.spaces();
  return {old_->space().used(), young[0]->used(), young[1]->used(), young[2]->used()};
}

void GenerationalCollector::verify(const WorldStopped& world, std::string_view when) {
  if (!heap_options().verify_heap) return;
  const std::array<WordRange, 4> ranges = occupied();
  Result<void, std::string> result =
      verify_heap(world, host_, {.occupied = ranges, .starts = old_->starts()});
  if (!result.ok()) fatal(fmt::format("the heap is broken {} a collection: {}", when, result.error()));
}

size_t GenerationalCollector::committed_old_bytes() {
  const size_t by_options =
      settings_.initial_heap - std::min(settings_.initial_heap, young_.capacity_bytes());
  const size_t by_use = align_up(old_->footprint_bytes() + 1, kHugePageSize);
  return std::max(std::min(std::max(by_options, by_use), old_->capacity_bytes()), old_->footprint_bytes());
}

HeapUsage GenerationalCollector::usage() {
  return {.used = old_->used_bytes() + young_.used_bytes(),
          .committed = committed_old_bytes() + young_.capacity_bytes(),
          .max = settings_.max_heap};
}

PoolUsages GenerationalCollector::pool_usages() {
  const auto pool = [](Occupancy now, size_t max) {
    const size_t committed = std::max(now.capacity, now.used);
    return HeapUsage{.used = now.used, .committed = committed, .max = std::max(max, committed)};
  };
  const Occupancies now = occupancies();
  return {pool(now.eden, settings_.max_young), pool(now.from, settings_.max_young / 3),
          pool(now.old, settings_.max_heap)};
}

GenerationalCollector::Occupancies GenerationalCollector::occupancies() {
  const auto of = [](const Space& space) { return Occupancy{space.used_bytes(), space.capacity_bytes()}; };
  return {of(young_.eden()), of(young_.from()), {old_->used_bytes(), committed_old_bytes()}};
}

void GenerationalCollector::log_spaces(unsigned id, const Occupancies& before) {
  if (!log_enabled(LogLevel::kInfo, LogTag::kGcHeap)) return;
  const Occupancies after = occupancies();
  const auto change = [](Occupancy from, Occupancy to) {
    return fmt::format("{}K({}K)->{}K({}K)", from.used / kKiB, from.capacity / kKiB, to.used / kKiB,
                       to.capacity / kKiB);
  };
  const auto young = [](const Occupancies& spaces) {
    return Occupancy{spaces.eden.used + spaces.from.used, spaces.eden.capacity + spaces.from.capacity};
  };
  const Names names = names_of(settings_);
  BROMO_LOG(kInfo, LogTag::kGcHeap, "GC({}) {}: {} Eden: {} From: {}", id, names.young,
            change(young(before), young(after)), change(before.eden, after.eden),
            change(before.from, after.from));
  BROMO_LOG(kInfo, LogTag::kGcHeap, "GC({}) {}: {}", id, names.old, change(before.old, after.old));
}

}  // namespace bromo::gc
