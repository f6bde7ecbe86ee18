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
  GenerationalCollector(Host& host, const Settings& settings);

  WordRange allocate_buffer(Word minimum, Word preferred) override;
  WordRange allocate_object(Word words) override;
  Word buffer_limit() const override { return buffer_limit_; }
  bool make_room(const WorldStopped& world, Word words) override;
  void collect(Cause cause) override;
  HeapUsage usage() override;
  References& references() override { return references_; }

 private:
  enum class Effort : uint8_t { kNormal, kNoWaste, kClearSoftReferences };

  struct Occupancy {
    size_t used;
    size_t capacity;
  };
  struct Snapshot {
    Occupancy eden;
    Occupancy from;
    Occupancy old;
  };

  // False if promotion failed, and then a full collection must follow.
  bool collect_young(const WorldStopped& world, Cause cause);
  void collect_full(const WorldStopped& world, Cause cause, Effort effort);
  bool old_needs_collecting(size_t incoming_bytes) const;

  bool is_pretenured(Word words);
  WordRange allocate_old(Word words);
  // Resizes the generations, if that is enough to let the object be allocated.
  bool fit(Word words);
  void resize(size_t reserved_old_bytes);
  size_t free_bytes() const;
  size_t committed_old_bytes();

  std::array<WordRange, 4> occupied();
  unsigned workers_for(size_t bytes, size_t bytes_per_worker) const;
  SizePolicy::Timing end_pause(const PauseLog& log);
  void verify(const WorldStopped& world, std::string_view when);
  Snapshot snapshot();
  void log_spaces(unsigned id, const Snapshot& before);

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
  size_t old_allowance_ = 0;  // Direct allocation may fill the old generation this far.
  unsigned next_id_ = 0;
  bool promotion_failed_ = false;
  unsigned futile_collections_ = 0;
  int64_t last_pause_end_nanos_;
};

}  // namespace bromo::gc
