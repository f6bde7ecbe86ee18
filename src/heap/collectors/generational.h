#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "heap/collector.h"
#include "heap/marker.h"
#include "heap/old_generation.h"
#include "heap/pause_log.h"
#include "heap/size_policy.h"

namespace bromo::gc {

// A copying young generation over a compacting old one. The young collector is Serial, ParNew or Parallel
// Scavenge, and the old one Serial Old or Parallel Old: they differ in their workers and their size policy.
//
//   [ old generation, with room for the whole heap ][ survivor ][ Eden ][ survivor ]
//
// A full collection leaves the young generation empty.
class GenerationalCollector : public Collector {
 public:
  GenerationalCollector(Host& host, const Settings& settings, std::unique_ptr<OldGeneration> old);

  WordRange take_buffer(Word minimum, Word preferred) override;
  void zero_buffer(WordRange part) override { young_.eden().zero(part); }
  WordRange allocate_object(Word words) override;
  Word buffer_limit() const override { return buffer_limit_; }
  bool make_room(const WorldStopped& world, Word words) override;
  void collect(Cause cause) override;
  HeapUsage usage() override;
  PoolUsages pool_usages() override;
  References& references() override { return references_; }

 protected:
  enum class Effort : uint8_t { kNormal, kNoWaste, kClearSoftReferences };

  struct Evacuation {
    std::string_view title;
    Cause cause;
    bool promotes_all = false;
    Zones* zones = nullptr;
    size_t old_work_bytes = 0;  // For the old regions that it includes.
  };

  // False if promotion failed, and then a full collection must follow.
  virtual bool collect_young(const WorldStopped& world, Cause cause);
  virtual void collect_full(const WorldStopped& world, Cause cause, Effort effort);
  virtual bool old_needs_collecting(size_t incoming_bytes) const;
  // How far allocation outside a pause may fill the old generation.
  virtual size_t old_allowance() const { return policy_.old_target(); }

  void collect_in_pause(const WorldStopped& world, Cause cause);
  // A young collection. `finish` runs only if it succeeds.
  bool evacuate(
      const WorldStopped& world, const Evacuation& evacuation, FunctionRef<void()> prepare = [] {},
      FunctionRef<void(const ScavengeResult&)> finish = [](const ScavengeResult& /*result*/) {});
  bool promotion_fits() const;
  bool has_promotion_failed() const { return promotion_failed_; }
  bool is_pretenured(Word words);
  void resize(size_t reserved_old_bytes);
  void keep_recent_soft_references();
  Marker::Setting marker_setting(WordRange traced, unsigned max_workers);
  void verify(const WorldStopped& world, std::string_view when);

  unsigned next_id() const { return next_id_; }
  unsigned take_id() { return next_id_++; }
  Host& host() { return host_; }
  const Settings& settings() const { return settings_; }
  OldGeneration& old() const { return *old_; }
  YoungGeneration& young() { return young_; }
  Liveness& liveness() { return liveness_; }
  SizePolicy& policy() { return policy_; }
  const SizePolicy& policy() const { return policy_; }

 private:
  struct Occupancy {
    size_t used;
    size_t capacity;
  };
  struct Occupancies {
    Occupancy eden;
    Occupancy from;
    Occupancy old;
  };

  WordRange allocate_old(Word words);
  void prepare_pages();
  // Resizes the generations, if that is enough to let the object be allocated.
  bool fit(Word words);
  size_t free_bytes() const;
  size_t committed_old_bytes();

  std::array<WordRange, 4> occupied();
  unsigned workers_for(size_t bytes, size_t bytes_per_worker) const;
  SizePolicy::Timing end_pause(const PauseLog& log);
  Occupancies occupancies();
  void log_spaces(unsigned id, const Occupancies& before);

  Host& host_;
  const Settings settings_;
  std::unique_ptr<OldGeneration> old_;
  YoungGeneration young_;
  Liveness liveness_;
  References references_;
  Workers workers_;
  WorkStacks stacks_;
  SizePolicy policy_;
  const Word buffer_limit_;

  std::mutex old_allocation_mutex_;
  size_t old_allowance_ = 0;
  // Shares of Eden that the next collection is likely to copy. Negative before the first.
  double young_survival_ = -1;
  double promotion_rate_ = -1;
  unsigned next_id_ = 0;
  bool promotion_failed_ = false;
  unsigned stress_collections_ = 0;
  unsigned futile_collections_ = 0;
  int64_t last_pause_end_nanos_;
};

}  // namespace bromo::gc
