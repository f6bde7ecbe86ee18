#include "heap/size_policy.h"

#include <algorithm>
#include <utility>

#include "support/heap_options.h"
#include "support/log.h"

namespace bromo::gc {
namespace {

constexpr size_t kSizeUnit = 4 * kKiB;
constexpr size_t kModestYoung = 48 * kMiB;
constexpr size_t kModestOld = 48 * kMiB;
constexpr size_t kSmallestPacedYoung = 2 * kMiB;
constexpr size_t kSmallestYoungByDefaultGoal = 16 * kMiB;
// Of the free part of the maximum heap.
constexpr double kLeastYoungShare = 0.3;
constexpr double kMostYoungShare = 0.6;

size_t scaled(size_t bytes, double factor) {
  return static_cast<size_t>(static_cast<double>(bytes) * factor);
}
double ratio(auto part, auto whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// Follows a rise at once and a fall slowly.
size_t recent_peak(size_t peak, size_t sample) { return std::max(sample, (peak + sample) / 2); }

}  // namespace

SizePolicy::SizePolicy(const Settings& settings)
    : settings_(settings),
      adapts_survivors_(settings.young_collector >= YoungCollector::kParallelScavenge &&
                        heap_options().use_adaptive_size_policy && !was_set(&heap_options().survivor_ratio)),
      max_tenuring_threshold_(static_cast<unsigned>(heap_options().max_tenuring_threshold)),
      time_goal_(1 / (1.0 + heap_options().gc_time_ratio)),
      young_(settings.min_young),
      wanted_survivor_(young_ / 10),
      tenuring_threshold_(max_tenuring_threshold_) {}

void SizePolicy::young_collected(const ScavengeResult& result, size_t survivors_before, Timing timing) {
  nanos_since_old_collection_ += timing.running_nanos + timing.pause_nanos;
  expected_promotion_ = recent_peak(expected_promotion_, result.promoted_bytes);
  expected_copying_ = recent_peak(expected_copying_, result.copied_young_bytes());
  resize_young(timing);
  adapts_survivors_ ? tenure_by_mortality(result, survivors_before) : tenure_by_occupancy(result);
}

void SizePolicy::resize_young(Timing timing) {
  const HeapOptions& options = heap_options();
  const double share = ratio(timing.pause_nanos, timing.pause_nanos + timing.running_nanos);
  young_time_share_ = (young_time_share_ + share) / 2;
  const double accepted = time_goal_ * std::max(1.0, ratio(young_, std::max(kModestYoung, live_)));
  const bool has_pause_goal = settings_.pause_goal_nanos != 0;
  const double pause_over_goal = ratio(timing.pause_nanos, settings_.pause_goal_nanos);
  const bool too_soon =
      settings_.young_collector == YoungCollector::kG1 &&
      timing.running_nanos + timing.pause_nanos < int64_t{options.gc_pause_interval_millis} * 1'000'000;

  double factor = 1;
  if (too_soon) {
    factor = 1.5;
  } else if (pause_over_goal > 1) {
    factor = std::max(0.5, 0.9 / pause_over_goal);
  } else if (std::min(share, young_time_share_) > accepted) {
    factor = young_time_share_ > 8 * accepted ? 3 : 2;
    // Pauses vary, so growth aims well short of the goal.
    if (has_pause_goal) factor = std::clamp(0.7 / pause_over_goal, 1.0, factor);
  } else if (young_time_share_ < accepted / 8) {
    factor = 0.9;
  }
  // A busy machine lengthens pauses whatever their work, so a goal that nobody asked for shrinks only so far.
  const bool goal_is_default = options.use_g1_gc && !was_set(&options.max_gc_pause_millis);
  const size_t paced_min = goal_is_default ? kSmallestYoungByDefaultGoal : kSmallestPacedYoung;
  const size_t min = has_pause_goal && options.new_size == 0 ? paced_min : settings_.min_young;
  young_ = std::min(std::max(scaled(young_, factor), min), settings_.max_young);
  BROMO_LOG(kDebug, LogTag::kGcErgo,
            "Young collections take {:.2f}% of the time, {:.2f}% is accepted: wanting {}K",
            100 * young_time_share_, 100 * accepted, young_ / kKiB);
}

// Promotes the oldest ages until the rest fit the desired part of a survivor space.
void SizePolicy::tenure_by_occupancy(const ScavengeResult& result) {
  const size_t desired = scaled(young_sizes(live_).survivor, heap_options().target_survivor_ratio / 100.0);
  unsigned age = 1;
  for (size_t total = 0; age <= kMaxAge; ++age) {
    total += result.survivor_bytes[age];
    if (total > desired) break;
  }
  tenuring_threshold_ = std::min(age, max_tenuring_threshold_);
}

// Keeping objects young pays only if they then die. Where they do not, they are promoted at once, and now and
// then one batch is kept to see whether that has changed.
void SizePolicy::tenure_by_mortality(const ScavengeResult& result, size_t survivors_before) {
  constexpr unsigned kProbeInterval = 12;
  constexpr double kHardy = 0.7;
  const size_t survivors = result.total_survivor_bytes();
  const size_t survived_again =
      survivors - result.survivor_bytes[1] + result.promoted_bytes - result.promoted_from_eden_bytes;
  const size_t newcomers = result.survivor_bytes[1] + result.promoted_from_eden_bytes;
  const bool hardy = ratio(survived_again, survivors_before) > kHardy;
  const bool costly = survivors_before > young_ / 256;

  unsigned threshold = tenuring_threshold_;
  if (threshold == 0) {
    if (collections_until_probe_ == 0 || --collections_until_probe_ == 0) threshold = 1;
  } else if (hardy && costly) {
    threshold = threshold == 1 && newcomers > young_ / 32 ? 0 : 1;
    collections_until_probe_ = kProbeInterval;
  } else if (result.survivors_overflowed) {
    threshold = 1;
  } else if (survivors_before != 0) {
    ++threshold;
  }
  tenuring_threshold_ = std::min(threshold, max_tenuring_threshold_);
  const size_t needed =
      tenuring_threshold_ == 0 ? 0 : scaled(survivors + result.promoted_from_eden_bytes, 1.5);
  wanted_survivor_ = recent_peak(wanted_survivor_, needed);
}

void SizePolicy::old_collected(size_t live_bytes, Timing timing, bool shrink) {
  const int64_t period =
      std::exchange(nanos_since_old_collection_, 0) + timing.running_nanos + timing.pause_nanos;
  live_ = live_bytes;
  if (shrink) {
    old_growth_ = 2;
    young_ = std::max(young_ / 2, std::min(young_, settings_.min_young));
  } else {
    old_growth_ = std::clamp(1 + ratio(timing.pause_nanos, period) / (5 * time_goal_), 2.0, 4.0);
    expected_promotion_ /= 2;  // Or one bad young collection could rule out all later ones.
  }
}

YoungSizes SizePolicy::young_sizes(size_t old_bytes) const {
  const HeapOptions& options = heap_options();
  const auto free_beside = [&](size_t bytes) {
    return settings_.max_heap - std::min(bytes, settings_.max_heap);
  };
  // As the old generation fills, the young one yields, but only so far: then it is time to collect the old.
  const size_t room =
      std::max(scaled(free_beside(old_bytes), kMostYoungShare), settings_.max_heap - old_limit());
  const size_t total = std::min({young_, room, free_beside(old_bytes)});

  size_t survivor = total / (static_cast<size_t>(options.survivor_ratio) + 2);
  if (adapts_survivors_) survivor = std::clamp(wanted_survivor_, total / 32, total / 6);
  survivor = align_down(survivor, kSizeUnit);
  return {.eden = align_down(total - 2 * survivor, kSizeUnit), .survivor = survivor};
}

size_t SizePolicy::old_limit() const {
  const size_t free = settings_.max_heap - std::min(live_, settings_.max_heap);
  const size_t least_young =
      std::max(scaled(free, kLeastYoungShare), std::min(heap_options().new_size, scaled(free, 0.9)));
  return settings_.max_heap - std::min(young_, least_young);
}

size_t SizePolicy::old_target() const {
  const size_t by_options = settings_.initial_heap - std::min(settings_.initial_heap, settings_.min_young);
  return std::max({scaled(live_, old_growth_), live_ + 2 * young_, kModestOld, by_options});
}

}  // namespace bromo::gc
