#pragma once

#include "heap/scavenger.h"
#include "heap/settings.h"

namespace bromo::gc {

// Decides how large the generations are and when objects are promoted. It touches no memory.
//
// The young generation doubles while collecting it takes too large a share of the time. The larger it is
// beside the live data, the larger the share that is accepted, so memory is spent where it buys the most. The
// old generation may grow to a multiple of what was live in it. Together they stay within the maximum heap.
class SizePolicy {
 public:
  struct Timing {
    int64_t running_nanos;  // Since the previous pause.
    int64_t pause_nanos;
  };

  explicit SizePolicy(const Settings& settings);

  void young_collected(const ScavengeResult& result, size_t survivors_before, Timing timing);
  // `shrink`: the program asked for the collection, so it was not short of room.
  void old_collected(size_t live_bytes, Timing timing, bool shrink);

  // The young generation that fits beside `old_bytes`.
  YoungSizes young_sizes(size_t old_bytes) const;
  // How much the old generation may hold before it is collected.
  size_t old_target() const;
  // How much it can hold once the young generation has yielded all that it will.
  size_t old_limit() const;

  unsigned tenuring_threshold() const { return tenuring_threshold_; }
  size_t live_bytes() const { return live_; }
  size_t expected_promotion() const { return expected_promotion_; }
  size_t expected_copying() const { return expected_copying_; }

 private:
  void resize_young(Timing timing);
  void tenure_by_occupancy(const ScavengeResult& result);
  void tenure_by_mortality(const ScavengeResult& result, size_t survivors_before);

  const Settings settings_;
  const bool adapts_survivors_;
  const unsigned max_tenuring_threshold_;
  const double time_goal_;

  size_t young_;
  size_t wanted_survivor_ = 0;
  size_t live_ = 0;
  double old_growth_ = 2;
  double young_time_share_ = 0;
  int64_t nanos_since_old_collection_ = 0;
  unsigned tenuring_threshold_;
  unsigned collections_until_probe_ = 0;
  size_t expected_promotion_ = 0;
  size_t expected_copying_ = 0;
};

}  // namespace bromo::gc
