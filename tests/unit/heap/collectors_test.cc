// What each option and each failure path does.

#include <gtest/gtest.h>
#include <unistd.h>

#include <sstream>

#include "heap/cards.h"
#include "heap/mock_vm.h"
#include "model/root_table.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

// Puts up to `count` nodes in front of the list in a handle, and returns how many fitted.
int64_t grow_list(MockVm& vm, size_t handle, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const Ref node = vm.make(*vm.node, i);
    if (!node) return i;
    store_ref(node, kLeft, vm.handles[handle]);
    vm.handles[handle] = node;
  }
  return count;
}

int64_t nodes_in(size_t bytes) { return static_cast<int64_t>(bytes / 24); }

int64_t length_of(Ref list) {
  int64_t length = 0;
  for (; list; list = load_ref(list, kLeft)) ++length;
  return length;
}

// Unlinks three nodes in every four, or whole runs of them.
void thin_out(Ref list, int64_t run) {
  for (int64_t kept = 1; list; list = load_ref(list, kLeft), ++kept) {
    if (kept % run != 0) continue;
    Ref next = load_ref(list, kLeft);
    for (int64_t i = 0; i < 3 * run && next; ++i) next = load_ref(next, kLeft);
    store_ref(list, kLeft, next);
  }
}

// Young collections until the object in handle 0 stops moving.
int collections_until_promoted(MockVm& vm) {
  for (int count = 0;; ++count) {
    const Ref before = vm.handles[0];
    vm.collect_young();
    if (vm.handles[0] == before) return count;
  }
}

size_t resident_bytes() {
  std::istringstream statm(read_file("/proc/self/statm", kKiB).take());
  size_t pages = 0;
  statm >> pages >> pages;
  return pages * kPageSize;
}

#define EXPECT_LOGGED(vm, text) EXPECT_GT((vm).count_logged(text), 0U) << (vm).log()
#define EXPECT_NOT_LOGGED(vm, text) EXPECT_EQ((vm).count_logged(text), 0U) << (vm).log()

TEST(Options, ImpossibleOnesAreRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-XX:+UseSerialGC -XX:+UseG1GC", "UseSerialGC and -XX:+UseG1GC"},
      {"-XX:+UseParNewGC -XX:+UseParallelGC", "UseParNewGC and -XX:+UseParallelGC"},
      {"-XX:+UseConcMarkSweepGC -XX:+UseParallelOldGC", "UseParallelOldGC"},
      {"-XX:+UseRefCountGC", "UseRefCountGC"},
      {"-Xms64m -Xmx32m", "-Xms"},
      {"-Xmx1k", "-Xmx"},
      {"-Xmx40g", "31g"},
      {"-XX:+UseG1GC -Xmx16m -XX:G1HeapRegionSize=16m", "G1HeapRegionSize"},
      {"-XX:MaxGCPauseMillis=50 -XX:GCPauseIntervalMillis=50", "GCPauseIntervalMillis"},
  };
  for (const auto& test : cases) {
    in_own_process(
        [&] { EXPECT_PRED_FORMAT2(testing::IsSubstring, test.second, MockVm::refusal_of(test.first)); });
  }
}

TEST(Options, SelectTheCollector) {
  MockVm::run("-XX:MaxGCPauseMillis=50", [](MockVm& vm) { EXPECT_LOGGED(vm, "Using G1"); });
  MockVm::run("", [](MockVm& vm) { EXPECT_LOGGED(vm, "Using Parallel"); });
  MockVm::run("-XX:+UseParallelOldGC", [](MockVm& vm) { EXPECT_LOGGED(vm, "Using Parallel"); });
  MockVm::run("-XX:+UseParNewGC", [](MockVm& vm) { EXPECT_LOGGED(vm, "Using ParNew"); });
}

TEST(Options, TheSmallestAndLargestHeapsWork) {
  for (const std::string& pairing : kPairings) {
    for (const char* size : {" -Xmx2m", " -Xmx31g"}) {
      MockVm::run(pairing + size, [](MockVm& vm) {
        EXPECT_EQ(grow_list(vm, 0, 1000), 1000);
        vm.collect_young();
        collect(Cause::kSystemGc);
        EXPECT_EQ(length_of(vm.handles[0]), 1000);
      });
    }
  }
}

TEST(Options, DivideTheYoungGeneration) {
  MockVm::run("-XX:+UseSerialGC -Xmn8m -XX:SurvivorRatio=2", [](MockVm& vm) {
    vm.collect_young();
    EXPECT_LOGGED(vm, "->0K(4096K) From: 0K(2048K)");
  });
  MockVm::run("-XX:+UseSerialGC -Xmx40m -XX:NewRatio=3", [](MockVm& vm) {
    vm.collect_young();
    EXPECT_LOGGED(vm, "->0K(8192K) From: 0K(1024K)");
  });
}

TEST(Options, ExplicitCollectionsCanBeIgnored) {
  MockVm::run("-XX:+DisableExplicitGC", [](MockVm& vm) {
    collect(Cause::kSystemGc);
    EXPECT_NOT_LOGGED(vm, "Pause");
  });
}

TEST(Options, SetTheNumbersOfWorkers) {
  const std::string cms = "-XX:+UseConcMarkSweepGC -XX:+ExplicitGCInvokesConcurrent -XX:ParallelGCThreads=5 ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {cms, "Using 5 workers of 5 for evacuation"},
      {cms, "Using 2 workers of 2 for marking"},
      {cms, "Using 5 workers of 5 for remark"},
      {cms + "-XX:ConcGCThreads=3", "Using 3 workers of 3 for marking"},
      {cms + "-XX:-CMSParallelRemarkEnabled", "Using 1 workers of 5 for remark"},
      {cms + "-XX:-UseParNewGC", "Using 1 workers of 5 for evacuation"},
      {"-XX:ParallelGCThreads=3", "Using 3 workers of 3 for full compaction"},
      {"-XX:ParallelGCThreads=3 -XX:-UseParallelOldGC", "Using 1 workers of 3 for full compaction"}};
  for (const auto& test : cases) {
    MockVm::run(test.first, [&](MockVm& vm) {
      collect(Cause::kSystemGc);
      EXPECT_LOGGED(vm, test.second);
    });
  }
}

TEST(Tenuring, FollowsTheThreshold) {
  const std::vector<std::pair<std::string, int>> cases{{"-XX:+UseSerialGC", 16},
                                                       {"-XX:+UseSerialGC -XX:MaxTenuringThreshold=0", 1},
                                                       {"-XX:+UseParallelGC -XX:MaxTenuringThreshold=3", 4},
                                                       {"-XX:+UseConcMarkSweepGC", 7},
                                                       {"-XX:+UseSerialGC -XX:TargetSurvivorRatio=0", 2}};
  for (const auto& test : cases) {
    MockVm::run(test.first + " -Xmn1m", [&](MockVm& vm) {
      vm.handles[0] = vm.make(*vm.node);
      EXPECT_EQ(collections_until_promoted(vm), test.second);
    });
  }
}

TEST(Tenuring, LargeObjectsStartOldAndNeedNoBarrierAtFirst) {
  MockVm::run("-XX:+UseSerialGC -Xmn1m -XX:PretenureSizeThreshold=2k", [](MockVm& vm) {
    vm.handles[1] = vm.make(*vm.node, 9);
    vm.handles[0] = vm.make_array(*vm.object_array, 1000);
    array_elements<Ref>(vm.handles[0])[999] = std::exchange(vm.handles[1], Ref());
    EXPECT_EQ(collections_until_promoted(vm), 0);
    EXPECT_EQ(id_of(load_element(vm.handles[0], 999)), 9);
  });
}

TEST(Failures, AFailedPromotionIsSurvived) {
  for (const std::string& pairing : kPairings) {
    MockVm::run(pairing + " -Xmx16m -Xmn12m", [](MockVm& vm) {
      const int64_t count = nodes_in(11 * kMiB);
      EXPECT_EQ(grow_list(vm, 0, count), count);
      EXPECT_LOGGED(vm, "ion failed");
      EXPECT_EQ(length_of(vm.handles[0]), count);
    });
  }
}

TEST(Failures, AFullHeapIsReportedAndCanBeUsedAgain) {
  for (const std::string& pairing : kPairings) {
    MockVm::run(pairing + " -Xmx8m -XX:-VerifyHeap", [](MockVm& vm) {
      for (int round = 0; round < 2; ++round) {
        const int64_t fitted = grow_list(vm, 0, INT64_MAX);
        EXPECT_GT(fitted, nodes_in(6 * kMiB));
        EXPECT_LE(fitted, nodes_in(8 * kMiB));
        EXPECT_EQ(length_of(std::exchange(vm.handles[0], Ref())), fitted);
      }
      EXPECT_LT(vm.count_logged("Compaction Phase"), 40U) << vm.log();
      EXPECT_LT(vm.count_logged("for evacuation"), 60U) << vm.log();
      EXPECT_TRUE(vm.make_array(*vm.byte_array, 7'000'000));
      EXPECT_FALSE(vm.make_array(*vm.byte_array, 9'000'000));
    });
  }
}

TEST(Failures, ANearlyFullHeapIsNotCollectedForEver) {
  MockVm::run("-XX:+UseSerialGC -Xmx8m", [](MockVm& vm) {
    vm.handles[0] = vm.make_array(*vm.byte_array, 8 * kMiB - 100 * kKiB);
    ASSERT_TRUE(vm.handles[0]);
    int fitted = 0;
    while (fitted < 100 && vm.make_array(*vm.byte_array, 60 * kKiB)) ++fitted;
    EXPECT_GT(fitted, 0);
    EXPECT_LT(fitted, 100);
  });
}

TEST(Sizing, MemoryGoesBackToTheSystem) {
  for (const std::string& pairing : kPairings) {
    MockVm::run(pairing + " -Xmx1g -XX:-VerifyHeap", [](MockVm& vm) {
      vm.handles[0] = vm.make_array(*vm.byte_array, 64 * kMiB);
      std::memset(array_elements<uint8_t>(vm.handles[0]).data(), 1, 64 * kMiB);
      const size_t before = resident_bytes();
      EXPECT_GE(usage().committed, 64 * kMiB);
      vm.handles[0] = Ref();
      collect(Cause::kSystemGc);
      EXPECT_LT(resident_bytes(), before - 48 * kMiB);
      EXPECT_LT(usage().committed, 48 * kMiB);
    });
  }
}

TEST(CardPages, AStoreIsSeenAfterItsPageHasLongBeenClean) {
  MockVm::run("-XX:+UseSerialGC -Xmx256m -Xmn2m -XX:-VerifyHeap", [](MockVm& vm) {
    constexpr int32_t kLength = 16 * kMiB;
    constexpr int32_t kStride = kMiB + 12'345;
    vm.handles[0] = vm.make_array(*vm.object_array, kLength);
    for (int32_t index = 0; index < kLength; index += kStride) {
      const Ref node = vm.make(*vm.node, index);
      store_element(vm.handles[0], index, node);
      for (int i = 0; i < 6; ++i) vm.collect_young();
      EXPECT_NE(load_element(vm.handles[0], index), node) << "it was copied";
      EXPECT_EQ(id_of(load_element(vm.handles[0], index)), index);
    }
  });
}

TEST(Verification, FindsAMissingBarrier) {
  MockVm::run("-XX:+UseSerialGC", [](MockVm& vm) {
    vm.handles[0] = vm.make(*vm.node);
    collect(Cause::kSystemGc);
    const Ref young = vm.make(*vm.node);
    raw_field<Ref>(vm.handles[0], kLeft) = young;
    EXPECT_DEATH(collect(Cause::kSystemGc), "card is clean");
  });
}

constexpr const char* kCms = "-XX:+UseConcMarkSweepGC -Xmx34m -Xmn2m ";

TEST(Cms, StartsAtTheInitiatingOccupancyAndReusesWhatItSweeps) {
  const std::string options = "-XX:CMSInitiatingOccupancyFraction=25 -XX:+UseCMSInitiatingOccupancyOnly";
  MockVm::run(kCms + options, [](MockVm& vm) {
    grow_list(vm, 0, nodes_in(7 * kMiB));
    vm.collect_young();
    vm.collect_young();
    EXPECT_NOT_LOGGED(vm, "Initial Mark");
    thin_out(vm.handles[0], 100);
    const Ref oldest = vm.handles[0];
    grow_list(vm, 1, nodes_in(2 * kMiB));
    ASSERT_TRUE(vm.churn_until_logged("Pause Remark"));
    vm.collect_young();
    EXPECT_LT(usage().used, 6 * kMiB);
    const size_t committed = usage().committed;
    grow_list(vm, 1, nodes_in(3 * kMiB));
    vm.collect_young();
    EXPECT_EQ(usage().committed, committed);
    EXPECT_EQ(vm.handles[0], oldest);
    EXPECT_NOT_LOGGED(vm, "Pause Full");
  });
}

// In incremental mode at 1%, marking a few megabytes takes seconds.
constexpr const char* kSlowCycles =
    "-XX:CMSInitiatingOccupancyFraction=25 -XX:+CMSIncrementalMode -XX:CMSIncrementalDutyCycle=1 "
    "-XX:-VerifyHeap ";

TEST(Cms, TheProgramRunsDuringACycleAndALateOneFallsBackOnCompaction) {
  MockVm::run(std::string(kCms) + kSlowCycles, [](MockVm& vm) {
    grow_list(vm, 0, nodes_in(16 * kMiB));
    EXPECT_LOGGED(vm, "Concurrent Mark From Roots");
    vm.handles[0] = Ref();
    EXPECT_EQ(grow_list(vm, 0, nodes_in(24 * kMiB)), nodes_in(24 * kMiB));
    EXPECT_LOGGED(vm, "Concurrent mode failure");
    EXPECT_EQ(length_of(vm.handles[0]), nodes_in(24 * kMiB));
  });
}

TEST(Cms, FullCollectionsCanSweepInsteadOfCompacting) {
  MockVm::run(std::string(kCms) + "-XX:CMSFullGCsBeforeCompaction=2", [](MockVm& vm) {
    for (int i = 0; i < 6; ++i) collect(Cause::kSystemGc);
    EXPECT_EQ(vm.count_logged("Pause Full Mark Sweep"), 2 * vm.count_logged("Pause Full (System"));
    EXPECT_EQ(vm.count_logged("Compaction Phase"), 2U);
  });
  MockVm::run(std::string(kCms) + "-XX:-UseCMSCompactAtFullCollection", [](MockVm& vm) {
    for (int i = 0; i < 6; ++i) collect(Cause::kSystemGc);
    EXPECT_NOT_LOGGED(vm, "Compaction Phase");
  });
}

TEST(Cms, CanScavengeBeforeTheRemark) {
  MockVm::run(std::string(kCms) + "-XX:+CMSScavengeBeforeRemark -XX:+ExplicitGCInvokesConcurrent",
              [](MockVm& vm) {
                collect(Cause::kSystemGc);
                EXPECT_LOGGED(vm, "Pause Young (Final Remark)");
                EXPECT_NOT_LOGGED(vm, "Pause Full");
              });
}

TEST(G1, MixedCollectionsEvacuateSparseRegions) {
  MockVm::run("-XX:+UseG1GC -Xmx64m -Xmn2m -XX:+ExplicitGCInvokesConcurrent", [](MockVm& vm) {
    grow_list(vm, 0, nodes_in(12 * kMiB));
    thin_out(vm.handles[0], 1);
    const int64_t length = length_of(vm.handles[0]);
    collect(Cause::kSystemGc);
    EXPECT_GT(usage().used, 9 * kMiB);
    for (int i = 0; i < 16; ++i) vm.collect_young();
    EXPECT_LOGGED(vm, "Pause Young (Mixed)");
    EXPECT_LT(usage().used, 6 * kMiB);
    EXPECT_EQ(length_of(vm.handles[0]), length);
    EXPECT_NOT_LOGGED(vm, "Pause Full");
  });
}

TEST(G1, ACountTargetComesBeforeThePauseGoal) {
  MockVm::run(
      "-XX:+UseG1GC -Xmx64m -Xmn2m -XX:+ExplicitGCInvokesConcurrent -XX:MaxGCPauseMillis=1 "
      "-XX:G1MixedGCCountTarget=1",
      [](MockVm& vm) {
        grow_list(vm, 0, nodes_in(12 * kMiB));
        thin_out(vm.handles[0], 1);
        collect(Cause::kSystemGc);
        vm.collect_young();
        EXPECT_LT(usage().used, 6 * kMiB);
      });
}

TEST(G1, YoungCollectionsFreeDeadHumongousArrays) {
  MockVm::run("-XX:+UseG1GC -Xmx256m -Xmn2m -XX:G1HeapRegionSize=4m -XX:MaxTenuringThreshold=0",
              [](MockVm& vm) {
                vm.handles[0] = vm.make(*vm.node);
                const Ref kept = vm.make_array(*vm.byte_array, 3 * kMiB);
                store_ref(vm.handles[0], kLeft, kept);
                vm.make_array(*vm.byte_array, 5 * kMiB);
                vm.collect_young();
                EXPECT_LOGGED(vm, "Humongous regions: 3->1");
                vm.collect_young();
                EXPECT_LOGGED(vm, "Humongous regions: 1->1");
                store_ref(vm.handles[0], kLeft, Ref());
                vm.collect_young();
                EXPECT_LOGGED(vm, "Humongous regions: 1->0");
                EXPECT_NOT_LOGGED(vm, "Concurrent");
              });
}

TEST(G1, StartsMarkingAtTheInitiatingOccupancy) {
  MockVm::run("-XX:+UseG1GC -Xmx100m -XX:G1YoungGenSize=1m -XX:InitiatingHeapOccupancyPercent=5",
              [](MockVm& vm) {
                grow_list(vm, 0, nodes_in(4 * kMiB));
                EXPECT_NOT_LOGGED(vm, "Concurrent Start");
                grow_list(vm, 0, nodes_in(3 * kMiB));
                EXPECT_LOGGED(vm, "Concurrent Start");
              });
}

TEST(RootTable, YoungCollectionsVisitOnlyChangedSlots) {
  MockVm::run("-XX:+UseSerialGC -Xmn1m -XX:MaxTenuringThreshold=0", [](MockVm& vm) {
    const auto changed_slots = [] {
      size_t count = 0;
      visit_changed_roots([&](std::span<Ref> slots) { return (count += slots.size()) != 0; });
      return count;
    };
    Ref* last = nullptr;
    for (int i = 0; i < 1000; ++i) last = new_root(RootStrength::kStrong, vm.make(*vm.node, i));
    EXPECT_GE(changed_slots(), 1000U);
    vm.collect_young();
    EXPECT_EQ(id_of(*last), 999);
    EXPECT_EQ(changed_slots(), 0U);
    free_root(last);
    EXPECT_EQ(new_root(RootStrength::kStrong, vm.make(*vm.node)), last);
    EXPECT_LT(changed_slots(), 100U);
  });
}

}  // namespace
}  // namespace bromo::gc
