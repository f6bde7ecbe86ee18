#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "heap/collectors/generational.h"

namespace bromo::gc {

// A generational collector whose old generation is marked and swept beside the program: what CMS and G1
// share.
//
// A cycle starts with a young collection that promotes everything, so the roots lead to all that is live. How
// marking keeps up with the program's stores is the subclass's business.
class ConcurrentCollector : public GenerationalCollector {
 public:
  bool make_room(const WorldStopped& world, Word words) override;
  void collect(Cause cause) override;

 protected:
  struct Traits {
    std::string_view initial_pause;
    std::string_view sweep_phase;
    int initiating_percent;  // Negative: none.
    bool adapts_initiation;
    bool unloads_classes;
    bool remarks_in_parallel;
    bool waits_for_young_before_remark;
    bool scavenges_before_remark;
    int duty_cycle_percent;
  };

  ConcurrentCollector(Host& host, const Settings& settings, std::unique_ptr<SweptGeneration> old,
                      const Traits& traits);

  static constexpr Word kStripeWords = words_in(256 * kKiB);

  // In the pause that starts marking. Returns the tops above which nothing needs a mark, if there are any.
  virtual const MarkStartTops* watch_stores(const WorldStopped& world) = 0;
  // Carries on marking beside the program. False if it yielded.
  virtual bool mark_concurrently() = 0;
  // In the remark pause: marks all that is still to be marked, and stops watching.
  virtual void complete_marking(const WorldStopped& world) = 0;
  virtual void abandon_marking(const WorldStopped& world) = 0;

  // The size of which the initiating percentage is a share.
  virtual size_t initiating_base() const = 0;
  // Whether a cycle would be premature, whatever the occupancy.
  virtual bool is_still_reclaiming() const { return false; }
  // One young collection.
  virtual bool evacuate_young(const WorldStopped& world, Cause cause, bool starts_cycle);
  // Returns how much is live, and whether follow_sweep() has work to do.
  virtual std::pair<size_t, bool> swept() { return {old().used_bytes(), false}; }
  // A little more work beside the program. False once there is no more.
  virtual bool follow_sweep() { return false; }

  bool collect_young(const WorldStopped& world, Cause cause) override;
  bool old_needs_collecting(size_t incoming_bytes) const override;
  size_t old_allowance() const override;
  void collect_full(const WorldStopped& world, Cause cause, Effort effort) override;
  // Marks and sweeps within the pause.
  void mark_and_sweep(const WorldStopped& world, Cause cause);

  bool is_idle() const { return phase_ == Phase::kIdle; }
  bool is_marking() const { return phase_ == Phase::kMarking || phase_ == Phase::kPrecleaning; }
  bool is_precleaning() const { return phase_ == Phase::kPrecleaning; }
  bool unloads_classes() const { return traits_.unloads_classes; }

  Marker& marker() { return *marker_; }
  // Both run the marker, with the workers of their phase. The first returns false if it yielded.
  bool trace_concurrently(Marker::Feed feed);
  void trace_in_remark(Marker::Feed feed);

 private:
  enum class Phase : uint8_t { kIdle, kMarking, kPrecleaning, kSweeping, kFollowingSweep };

  // Makes the background thread stand aside for the length of a pause.
  void exclusively(FunctionRef<void()> work);
  bool wants_cycle(size_t incoming_bytes) const;
  void start_cycle(const WorldStopped& world);
  void begin_marking(const WorldStopped& world);
  void abandon_cycle(const WorldStopped& world);
  void enter(Phase phase);
  std::string_view name_of(Phase phase) const;

  [[noreturn]] void run_background();
  void advance(std::unique_lock<std::mutex>& lock);
  bool should_yield() const;
  void wait_for_young_collection(std::unique_lock<std::mutex>& lock);
  void remark(const WorldStopped& world);
  void finish_marking(const WorldStopped& world);
  void sweep_part();
  void finish_sweeping();

  const Traits traits_;
  SweptGeneration& swept_old_;
  const unsigned concurrent_workers_;

  // Whoever holds it, the background thread or a pause, owns all that follows and the base class's state.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> pause_waiting_ = false;
  std::atomic<int> cycles_ended_ = 0;

  Phase phase_ = Phase::kIdle;
  bool has_thread_ = false;
  bool cycle_requested_ = false;
  bool has_waited_for_young_ = false;
  unsigned cycle_id_ = 0;
  uint64_t young_collections_ = 0;
  size_t incoming_bytes_ = 0;
  std::optional<Marker> marker_;
  WordRange unswept_;
  int64_t cycle_start_nanos_ = 0;
  int64_t phase_start_nanos_ = 0;
  int64_t slice_end_nanos_ = 0;
  size_t used_at_cycle_start_ = 0;
  size_t growth_in_cycle_ = 0;
};

}  // namespace bromo::gc
