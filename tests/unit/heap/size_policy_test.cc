#include "heap/size_policy.h"

#include <gtest/gtest.h>

#include "heap/mock_vm.h"
#include "support/heap_options.h"

namespace bromo::gc {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

Settings parallel_settings() {
  Settings settings{};
  settings.young_collector = YoungCollector::kParallelScavenge;
  settings.max_heap = kGiB;
  settings.min_young = 16 * kMiB;
  settings.max_young = 600 * kMiB;
  return settings;
}

size_t young_after(SizePolicy& policy, int collections, int64_t running_millis, int64_t pause_millis) {
  for (int i = 0; i < collections; ++i) {
    policy.young_collected({}, 0, {running_millis * kMillisecond, pause_millis * kMillisecond});
  }
  return policy.young_sizes(0).total();
}

TEST(SizePolicy, TheYoungGenerationFollowsTheTimeSpentOnIt) {
  SizePolicy policy(parallel_settings());
  EXPECT_EQ(young_after(policy, 10, 1000, 1), 16 * kMiB);
  EXPECT_GT(young_after(policy, 3, 10, 5), 200 * kMiB);
  EXPECT_EQ(young_after(policy, 100, 10'000, 1), 16 * kMiB);
}

TEST(SizePolicy, ALowerTimeRatioAcceptsMoreCollecting) {
  in_own_process([] {
    heap_options().gc_time_ratio = 1;
    SizePolicy policy(parallel_settings());
    EXPECT_EQ(young_after(policy, 10, 10, 5), 16 * kMiB);
  });
}

TEST(SizePolicy, APauseGoalComesBeforeThroughput) {
  Settings settings = parallel_settings();
  settings.pause_goal_nanos = 4 * kMillisecond;
  SizePolicy policy(settings);
  EXPECT_LT(young_after(policy, 3, 10, 5), 8 * kMiB);
}

TEST(SizePolicy, G1SpacesItsPauses) {
  in_own_process([] {
    Settings settings = parallel_settings();
    settings.young_collector = YoungCollector::kG1;
    heap_options().gc_pause_interval_millis = 2000;
    SizePolicy policy(settings);
    EXPECT_GT(young_after(policy, 3, 1000, 1), 32 * kMiB);
  });
}

TEST(SizePolicy, TheGenerationsStayWithinTheHeap) {
  SizePolicy policy(parallel_settings());
  young_after(policy, 10, 1, 1);
  for (size_t old = 0; old <= kGiB; old += 64 * kMiB) EXPECT_LE(old + policy.young_sizes(old).total(), kGiB);
}

TEST(SizePolicy, ObjectsThatDoNotDieInTheSurvivorSpaceSkipIt) {
  SizePolicy policy(parallel_settings());
  ScavengeResult result;
  result.survivor_bytes[1] = result.promoted_bytes = 2 * kMiB;
  for (int i = 0; i < 2; ++i) policy.young_collected(result, 2 * kMiB, {1000 * kMillisecond, kMillisecond});
  EXPECT_EQ(policy.tenuring_threshold(), 0U);
}

}  // namespace
}  // namespace bromo::gc
