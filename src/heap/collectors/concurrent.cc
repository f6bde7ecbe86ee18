#include "heap/collectors/concurrent.h"

#include <algorithm>
#include <chrono>

#include "support/heap_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

constexpr int64_t kDutySliceNanos = 2'000'000;
constexpr std::chrono::milliseconds kLongestWaitForYoung{250};

}  // namespace

ConcurrentCollector::ConcurrentCollector(Host& host, const Settings& settings,
                                         std::unique_ptr<SweptGeneration> generation, const Traits& traits)
    : GenerationalCollector(host, settings, std::move(generation)),
      traits_(traits),
      swept_old_(static_cast<SweptGeneration&>(old())),
      concurrent_workers_(settings.concurrent_workers) {}

void ConcurrentCollector::exclusively(FunctionRef<void()> work) {
  pause_waiting_ = true;
  {
    const std::lock_guard lock(mutex_);
    pause_waiting_ = false;
    work();
  }
  changed_.notify_all();
}

bool ConcurrentCollector::make_room(const WorldStopped& world, Word words) {
  bool has_room = false;
  exclusively([&] {
    finish_sweeping();
    incoming_bytes_ = is_pretenured(words) ? bytes_in(words) : 0;
    has_room = GenerationalCollector::make_room(world, words);
    incoming_bytes_ = 0;
  });
  return has_room;
}

void ConcurrentCollector::collect(Cause cause) {
  const bool concurrently = cause == Cause::kSystemGc
                                ? heap_options().explicit_gc_invokes_concurrent
                                : cause == Cause::kMetadataThreshold && traits_.unloads_classes;
  // A cycle that is already under way may keep what has died since it started, so it does not count.
  for (bool done = false; !done;) {
    int cycles_before = 0;
    bool must_wait = false;
    pause(host(), [&](const WorldStopped& world) {
      exclusively([&] {
        finish_sweeping();
        done = !concurrently || is_idle();
        if (!concurrently) {
          // Under stress, cycles follow one another without rest.
          cycle_requested_ = cause == Cause::kStress;
          collect_in_pause(world, cause);
        } else if (done) {
          cycle_requested_ = true;
          if (!collect_young(world, cause)) collect_full(world, cause, Effort::kNoWaste);
        }
        must_wait = concurrently && !is_idle();
        has_waited_for_young_ |= must_wait;
        cycles_before = cycles_ended_;
      });
    });
    if (must_wait) host().wait_safely([&] { cycles_ended_.wait(cycles_before); });
  }
}

bool ConcurrentCollector::old_needs_collecting(size_t /*incoming_bytes*/) const { return !promotion_fits(); }

size_t ConcurrentCollector::old_allowance() const {
  return is_idle() ? GenerationalCollector::old_allowance() : SIZE_MAX;
}

bool ConcurrentCollector::wants_cycle(size_t incoming_bytes) const {
  if (!is_idle()) return false;
  if (cycle_requested_) return true;
  if (is_still_reclaiming()) return false;
  const size_t used = old().used_bytes() + incoming_bytes;
  const int percent = traits_.initiating_percent;
  if (percent >= 0 && used >= initiating_base() / 100 * static_cast<size_t>(percent)) return true;
  if (!traits_.adapts_initiation) return false;
  // The cycle should end before the generation is full, even if it takes longer than the last one.
  const size_t limit = policy().old_limit();
  const size_t room = limit - std::min(limit, policy().live_bytes());
  const size_t needed = std::max(2 * growth_in_cycle_ + 3 * policy().expected_promotion(), room / 4);
  return used > policy().old_target() || used + std::min(needed, room / 4 * 3) > limit;
}

bool ConcurrentCollector::evacuate_young(const WorldStopped& world, Cause cause, bool starts_cycle) {
  return evacuate(world, {.title = starts_cycle ? traits_.initial_pause : "Pause Young",
                          .cause = cause,
                          .promotes_all = starts_cycle});
}

bool ConcurrentCollector::collect_young(const WorldStopped& world, Cause cause) {
  const bool starts_cycle = wants_cycle(incoming_bytes_);
  cycle_requested_ = false;
  ++young_collections_;
  if (!evacuate_young(world, cause, starts_cycle)) return false;
  if (starts_cycle) start_cycle(world);
  return true;
}

void ConcurrentCollector::start_cycle(const WorldStopped& world) {
  const auto main = [](void* self) -> void* { static_cast<ConcurrentCollector*>(self)->run_background(); };
  // Without the thread, full collections do the work.
  has_thread_ = has_thread_ || start_collector_thread("GC Marker", main, this);
  if (!has_thread_) return;
  cycle_id_ = take_id();
  cycle_start_nanos_ = monotonic_nanos();
  has_waited_for_young_ = false;
  BROMO_LOG(kInfo, LogTag::kGc, "GC({}) Concurrent Mark Cycle", cycle_id_);
  BROMO_LOG(kInfo, LogTag::kGcTask, "GC({}) Using {} workers of {} for marking", cycle_id_,
            concurrent_workers_, concurrent_workers_);
  begin_marking(world);
  marker_->add_roots(world, host(), marker_->first_worker());
  enter(Phase::kMarking);
  resize(0);
}

void ConcurrentCollector::begin_marking(const WorldStopped& world) {
  used_at_cycle_start_ = old().used_bytes();
  keep_recent_soft_references();
  Marker::Setting setting =
      marker_setting(old().space().reserved(), std::max(settings().workers, concurrent_workers_));
  setting.tops = watch_stores(world);
  marker_.emplace(setting);
}

void ConcurrentCollector::abandon_cycle(const WorldStopped& world) {
  finish_sweeping();
  if (is_idle()) return;
  if (is_marking()) {
    abandon_marking(world);
    marker_.reset();
    liveness().clear(old().space().used());
    // Starting sooner is the only way to finish in time.
    growth_in_cycle_ =
        std::max(growth_in_cycle_, old().used_bytes() - std::min(old().used_bytes(), used_at_cycle_start_));
  }
  BROMO_LOG(kInfo, LogTag::kGc, "GC({}) Concurrent Mark Abort", cycle_id_);
  enter(Phase::kIdle);
}

void ConcurrentCollector::collect_full(const WorldStopped& world, Cause cause, Effort effort) {
  abandon_cycle(world);
  GenerationalCollector::collect_full(world, cause, effort);
}

void ConcurrentCollector::mark_and_sweep(const WorldStopped& world, Cause cause) {
  abandon_cycle(world);
  verify(world, "before");
  const CollectionScope scope(kMajorCollection, cause);
  const PauseLog log(take_id(), fmt::format("Pause Full Mark Sweep ({})", cause_name(cause)), usage().used);
  cycle_start_nanos_ = monotonic_nanos();
  begin_marking(world);
  finish_marking(world);
  while (!unswept_.empty()) sweep_part();
  log.finish(usage());
  verify(world, "after");
}

std::string_view ConcurrentCollector::name_of(Phase phase) const {
  switch (phase) {
    case Phase::kMarking:
      return "Concurrent Mark From Roots";
    case Phase::kPrecleaning:
      return "Concurrent Preclean";
    case Phase::kSweeping:
      return traits_.sweep_phase;
    default:
      return "Concurrent Rebuild Remembered Sets";
  }
}

void ConcurrentCollector::enter(Phase phase) {
  if (phase == phase_) return;
  const int64_t now = monotonic_nanos();
  if (!is_idle()) {
    BROMO_LOG(kInfo, LogTag::kGcMarking, "GC({}) {} {:.3f}ms", cycle_id_, name_of(phase_),
              millis(now - phase_start_nanos_));
  }
  phase_ = phase;
  phase_start_nanos_ = now;
  if (!is_idle()) return BROMO_LOG(kInfo, LogTag::kGcMarking, "GC({}) {}", cycle_id_, name_of(phase));
  BROMO_LOG(kInfo, LogTag::kGc, "GC({}) Concurrent Mark Cycle {:.3f}ms", cycle_id_,
            millis(now - cycle_start_nanos_));
  ++cycles_ended_;
  cycles_ended_.notify_all();
}

void ConcurrentCollector::run_background() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !is_idle() && !pause_waiting_; });
    const int duty = traits_.duty_cycle_percent;
    if (duty < 100 && monotonic_nanos() > slice_end_nanos_) {
      const std::chrono::nanoseconds rest(kDutySliceNanos * (100 - duty) / duty);
      changed_.wait_for(lock, rest, [&] { return is_idle(); });
      slice_end_nanos_ = monotonic_nanos() + kDutySliceNanos;
    } else {
      advance(lock);
    }
  }
}

bool ConcurrentCollector::should_yield() const {
  return pause_waiting_.load(std::memory_order_relaxed) ||
         (traits_.duty_cycle_percent < 100 && monotonic_nanos() > slice_end_nanos_);
}

void ConcurrentCollector::advance(std::unique_lock<std::mutex>& lock) {
  switch (phase_) {
    case Phase::kIdle:
      return;
    case Phase::kMarking:
      if (mark_concurrently()) enter(Phase::kPrecleaning);
      return;
    case Phase::kPrecleaning: {
      if (!mark_concurrently()) return;
      if (!std::exchange(has_waited_for_young_, true)) return wait_for_young_collection(lock);
      const unsigned cycle = cycle_id_;
      lock.unlock();
      pause(host(), [&](const WorldStopped& world) {
        exclusively([&] {
          if (cycle_id_ == cycle && phase_ == Phase::kPrecleaning) remark(world);
        });
      });
      lock.lock();
      return;
    }
    case Phase::kSweeping:
      return sweep_part();
    case Phase::kFollowingSweep:
      if (!follow_sweep()) enter(Phase::kIdle);
      return;
  }
}

// A remark that scans cards and Eden is shortest just after a young collection.
void ConcurrentCollector::wait_for_young_collection(std::unique_lock<std::mutex>& lock) {
  const Space& eden = young().eden();
  const bool can_afford_it = old().free_bytes() > 3 * policy().expected_promotion();
  if (!traits_.waits_for_young_before_remark || !can_afford_it ||
      eden.used_bytes() < eden.capacity_bytes() / 3)
    return;
  const uint64_t seen = young_collections_;
  changed_.wait_for(lock, kLongestWaitForYoung, [&] { return young_collections_ != seen || is_idle(); });
}

bool ConcurrentCollector::trace_concurrently(Marker::Feed feed) {
  return marker_->trace_concurrently(concurrent_workers_, feed, [&] { return should_yield(); });
}

void ConcurrentCollector::trace_in_remark(Marker::Feed feed) {
  const unsigned worker_count = traits_.remarks_in_parallel ? settings().workers : 1;
  BROMO_LOG(kInfo, LogTag::kGcTask, "GC({}) Using {} workers of {} for remark", cycle_id_, worker_count,
            settings().workers);
  marker_->trace(worker_count, feed);
}

void ConcurrentCollector::remark(const WorldStopped& world) {
  if (traits_.scavenges_before_remark && !collect_young(world, Cause::kRemark)) {
    return collect_full(world, Cause::kAllocationFailure, Effort::kNormal);
  }
  verify(world, "before");
  const CollectionScope scope(kMajorCollection, Cause::kRemark);
  const PauseLog log(cycle_id_, "Pause Remark", usage().used);
  growth_in_cycle_ = old().used_bytes() - std::min(old().used_bytes(), used_at_cycle_start_);
  finish_marking(world);
  log.finish(usage());
  enter(Phase::kSweeping);
  if (unswept_.empty()) sweep_part();
  if (heap_options().verify_heap) {
    finish_sweeping();
    verify(world, "after");
  }
}

void ConcurrentCollector::finish_marking(const WorldStopped& world) {
  complete_marking(world);
  const bool weak_roots_cleared = marker_->process_weak(world);
  marker_.reset();
  for (const Space* space : young().spaces()) liveness().clear(space->used());
  unswept_ = swept_old_.begin_sweep();
  references().publish(world, host());
  // The sweep reads no object, and is finished before any card is scanned.
  if (weak_roots_cleared) host().weak_roots_cleared(world);
}

void ConcurrentCollector::sweep_part() {
  if (!unswept_.empty()) {
    const WordRange part{unswept_.begin, std::min(unswept_.begin + kStripeWords, unswept_.end)};
    swept_old_.sweep(part, liveness().words());
    liveness().clear(part);
    unswept_.begin = part.end;
  }
  if (!unswept_.empty()) return;
  swept_old_.end_sweep();
  const auto [live_bytes, has_more] = swept();
  policy().old_collected(live_bytes,
                         {.running_nanos = 0, .pause_nanos = monotonic_nanos() - cycle_start_nanos_}, false);
  enter(has_more ? Phase::kFollowingSweep : Phase::kIdle);
}

// Sweeping only reads a bitmap, so a pause that finds it unfinished loses little by finishing it.
void ConcurrentCollector::finish_sweeping() {
  while (phase_ == Phase::kSweeping) sweep_part();
}

}  // namespace bromo::gc
