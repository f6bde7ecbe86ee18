#pragma once

#include <array>
#include <numeric>
#include <vector>

#include "heap/heap.h"
#include "heap/old_generation.h"
#include "heap/references.h"
#include "heap/work_stack.h"
#include "heap/workers.h"
#include "heap/young_generation.h"
#include "heap/zones.h"

namespace bromo::gc {

inline constexpr unsigned kMaxAge = 15;

struct ScavengeResult {
  std::array<size_t, kMaxAge + 1> survivor_bytes{};  // By their new age.
  size_t promoted_bytes = 0;
  size_t promoted_from_eden_bytes = 0;
  bool survivors_overflowed = false;
  // Some objects stayed where they were. Every reference is valid, but only a compaction can free Eden.
  bool promotion_failed = false;
  std::vector<RememberedSlot> remembered;

  size_t total_survivor_bytes() const {
    return std::accumulate(survivor_bytes.begin(), survivor_bytes.end(), size_t{0});
  }
  size_t copied_young_bytes() const { return total_survivor_bytes() + promoted_bytes; }
};

// What a young collection works on and with.
struct ScavengeSetting {
  Host& host;
  YoungGeneration& young;
  OldGeneration& old;
  References& references;
  Workers& workers;
  WorkStacks& stacks;
  unsigned worker_count;
  unsigned tenuring_threshold;  // Objects of this age are promoted.
  Zones* zones;                 // Null unless the old generation has regions.
  bool condemns_old_regions;
};

// Copies the live objects of Eden and the from-space, depth first, into the to-space and the old generation.
// With one worker it uses no atomic instruction. Weak root slots count as strong.
//
// Invariant: every old slot that points to a young object lies on a dirty card, or its instance's header
// does.
ScavengeResult scavenge(const WorldStopped& world, const ScavengeSetting& setting);

}  // namespace bromo::gc
