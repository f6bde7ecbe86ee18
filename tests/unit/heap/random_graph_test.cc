// A seeded random program changes a graph in the heap and a copy of it in ordinary memory. They must agree.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <random>
#include <unordered_map>
#include <unordered_set>

#include "heap/cards.h"
#include "heap/immortal.h"
#include "heap/mock_vm.h"
#include "heap/snapshot.h"
#include "model/root_table.h"

namespace bromo::gc {
namespace {

// An object's name is its identity hash, so that the hash is seen to survive and any object can have one.
using Name = uint32_t;

Name name_of(Ref object) { return object ? hash_word(object).load() : 0; }

class RandomProgram {
 public:
  RandomProgram(MockVm& vm, uint32_t seed) : vm_(vm), random_(seed), handle_names_(vm.handles.size()) {
    for (Ref*& root : roots_) root = new_root(RootStrength::kStrong, Ref());
    create_immortal_objects();
    set_handle(kTable, name(vm_.make_array(*vm_.object_array, kTableLength)));
  }

  void run(int steps) {
    for (int step = 1; step <= steps && !testing::Test::HasFailure(); ++step) {
      take_step();
      if (step % (steps / 4) == 0) check();
    }
  }

 private:
  static constexpr size_t kTable = 0;
  static constexpr size_t kImmortalArray = 1;
  static constexpr size_t kImmortalInstance = 2;
  static constexpr size_t kFirstFree = 3;
  static constexpr int32_t kTableLength = 6000;

  size_t below(size_t bound) { return random_() % bound; }
  size_t any_handle() { return kFirstFree + below(vm_.handles.size() - kFirstFree); }

  Ref name(Ref object) {
    hash_word(object) = ++last_name_;
    if (last_name_ % 3 == 0) lock_word(object) |= header::kLocked;
    return object;
  }
  void set_handle(size_t index, Ref object) {
    vm_.handles[index] = object;
    handle_names_[index] = name_of(object);
  }

  void create_immortal_objects() {
    constexpr int32_t kLength = 1001;
    mprotect(heap_start(), kMiB, PROT_READ | PROT_WRITE);
    const Ref array = Ref::at(heap_start());
    lock_word(array) = static_cast<uint32_t>(vm_.object_array->id());
    raw_field<int32_t>(array, kArrayLengthOffset) = kLength;
    const Ref instance = ref_at(extent_of(array).end);
    lock_word(instance) = static_cast<uint32_t>(vm_.wide->id());
    const Word end = extent_of(instance).end;
    for (Word card = array.bits(); card < end; card += kCardWords) {
      first_objects_.push_back(card < instance.bits() ? array.bits() : instance.bits());
    }
    adopt_immortal(bytes_in(end - array.bits()), first_objects_);
    set_handle(kImmortalArray, name(array));
    set_handle(kImmortalInstance, name(instance));
  }

  Ref create() {
    const size_t kind = below(4000);
    if (kind < 2800) return vm_.make(*vm_.node);
    if (kind < 3100) return vm_.make(*vm_.empty);
    if (kind < 3250) return vm_.make(*vm_.wide);
    if (kind < 3600) return vm_.make_array(*vm_.object_array, static_cast<int32_t>(below(40)));
    if (kind < 3605) return vm_.make_array(*vm_.object_array, static_cast<int32_t>(below(9000)));
    const Ref bytes =
        vm_.make_array(*vm_.byte_array, static_cast<int32_t>(below(kind == 3605 ? 900'000 : 900)));
    if (bytes && array_length(bytes) > 0) {
      EXPECT_EQ(array_elements<uint8_t>(bytes).back(), 0) << "new memory is zero";
      array_elements<uint8_t>(bytes).back() = static_cast<uint8_t>(last_name_ + 1);
    }
    return bytes;
  }

  static std::vector<size_t> offsets_of(Ref instance) {
    std::vector<size_t> offsets;
    for_each_reference_offset(instance, [&](size_t offset) { offsets.push_back(offset); });
    return offsets;
  }

  // 0 if it has no slots.
  size_t any_offset(Ref object) {
    if (!object) return 0;
    if (&class_of(object) == vm_.object_array) {
      const auto length = static_cast<size_t>(array_length(object));
      return length == 0 ? 0 : element_offset(below(length));
    }
    const std::vector<size_t> offsets = offsets_of(object);
    return offsets.empty() ? 0 : offsets[below(offsets.size())];
  }

  static uint64_t edge(Ref object, size_t offset) { return uint64_t{name_of(object)} << 32 | offset; }

  void store(Ref object, Ref value) {
    const size_t offset = any_offset(object);
    if (offset == 0) return;
    edges_[edge(object, offset)] = name_of(value);
    if (class_of(object).is_array() || below(2) == 0) return store_ref(object, offset, value);
    // As generated code does it.
    log_reference(raw_field<Ref>(object, offset));
    raw_field<Ref>(object, offset) = value;
    dirty_card(object.address());
  }

  void take_step() {
    const size_t action = below(100);
    const size_t handle = any_handle();
    if (action < 45) {
      const Ref object = create();
      ASSERT_TRUE(object);
      set_handle(handle, name(object));
    } else if (action < 60) {
      store(vm_.handles[below(vm_.handles.size())], below(4) == 0 ? Ref() : vm_.handles[handle]);
    } else if (action < 80) {
      store(vm_.handles[kTable], vm_.handles[handle]);
    } else if (action < 99) {
      const Ref object = vm_.handles[below(4) == 0 ? kTable : any_handle()];
      if (const size_t offset = any_offset(object)) set_handle(handle, load_ref(object, offset));
    } else {
      const size_t root = below(roots_.size());
      store_root(roots_[root], vm_.handles[handle]);
      root_names_[root] = handle_names_[handle];
    }
  }

  void check() {
    std::unordered_map<Name, Ref> seen;
    std::vector<Ref> pending;
    const auto expect = [&](Ref object, Name name) {
      ASSERT_EQ(name_of(object), name);
      const auto [known, is_new] = seen.emplace(name, object);
      ASSERT_EQ(known->second, object) << "one object has two copies";
      if (is_new && object) pending.push_back(object);
    };
    for (size_t i = 0; i < vm_.handles.size(); ++i) expect(vm_.handles[i], handle_names_[i]);
    for (size_t i = 0; i < roots_.size(); ++i) expect(*roots_[i], root_names_[i]);
    while (!pending.empty() && !testing::Test::HasFailure()) {
      const Ref object = pending.back();
      pending.pop_back();
      ASSERT_EQ((lock_word(object) & header::kLocked) != 0, name_of(object) % 3 == 0);
      if (&class_of(object) == vm_.byte_array && array_length(object) > 0) {
        ASSERT_EQ(array_elements<uint8_t>(object).back(), static_cast<uint8_t>(name_of(object)));
      }
      for_each_reference_offset(object, [&](size_t offset) {
        const auto found = edges_.find(edge(object, offset));
        const Ref target = load_ref(object, offset);
        if (target || found != edges_.end()) expect(target, found == edges_.end() ? 0 : found->second);
      });
    }
  }

  MockVm& vm_;
  std::mt19937 random_;
  Name last_name_ = 0;
  std::vector<Name> handle_names_;
  std::array<Ref*, 200> roots_{};
  std::array<Name, 200> root_names_{};
  std::unordered_map<uint64_t, Name> edges_;
  std::vector<uint32_t> first_objects_;
};

void run_under_all(const std::string& options, int steps) {
  auto seed = static_cast<uint32_t>(GTEST_FLAG_GET(random_seed)) * 100;
  for (const std::string& pairing : kPairings) {
    ++seed;
    MockVm::run(pairing + " " + options, [&](MockVm& vm) {
      RandomProgram(vm, seed).run(steps);
      EXPECT_GT(vm.count_logged("Pause"), 0U);
    });
  }
}

TEST(RandomGraph, SurvivesWithRoomToSpare) { run_under_all("-Xmx256m -XX:NewSize=2m", 200'000); }

TEST(RandomGraph, SurvivesInATightHeap) { run_under_all("-Xmx16m -XX:MaxTenuringThreshold=1", 400'000); }

TEST(RandomGraph, SurvivesContinualCycles) {
  run_under_all(
      "-Xmx40m -Xmn1m -XX:PretenureSizeThreshold=1k -XX:CMSInitiatingOccupancyFraction=0 "
      "-XX:InitiatingHeapOccupancyPercent=0 -XX:ConcGCThreads=3",
      300'000);
}

TEST(RandomGraph, SurvivesMixedCollections) {
  for (const char* workers : {"1", "8"}) {
    MockVm::run(std::string("-XX:+UseG1GC -Xmx64m -Xmn1m -XX:MaxTenuringThreshold=1 -XX:G1HeapWastePercent=0 "
                            "-XX:InitiatingHeapOccupancyPercent=0 -XX:ParallelGCThreads=") +
                    workers,
                [](MockVm& vm) {
                  RandomProgram(vm, 7).run(400'000);
                  EXPECT_GT(vm.count_logged("(Mixed)"), 0U);
                });
  }
}

TEST(RandomGraph, SurvivesCollectionAtAllocations) {
  run_under_all("-Xmx32m -XX:CollectAtAllocation=50", 12'000);
}

}  // namespace
}  // namespace bromo::gc
