// G1's marking. The mock's remark pause waits for the test to allocate or poll, so all that a test does
// before then is done while marking is under way.

#include "heap/snapshot.h"

#include <gtest/gtest.h>

#include "heap/mock_vm.h"
#include "model/root_table.h"

namespace bromo::gc {
namespace {

void under_g1(const std::function<void(MockVm&)>& test) {
  MockVm::run("-XX:+UseG1GC -Xmx64m -Xmn2m -XX:InitiatingHeapOccupancyPercent=0", test);
}

// Objects must have been made in the first Eden. They are all old afterwards.
void begin_marking(MockVm& vm) {
  collect(Cause::kStress);
  ASSERT_NE(vm.mutator.log, nullptr);
}

void finish_marking(MockVm& vm) {
  while (vm.mutator.log != nullptr) vm.poll();
}

// The holder is only weakly reachable, so the marker cannot see the loot before `steal` has overwritten it.
void expect_loot_to_survive(const std::function<void(Ref holder, Ref empty_array)>& steal) {
  under_g1([&](MockVm& vm) {
    const Ref* loot = new_root(RootStrength::kWeak, vm.make(*vm.node, 7));
    const Ref* holder = new_root(RootStrength::kWeak, vm.make_array(*vm.object_array, 1));
    store_element(*holder, 0, *loot);
    vm.handles[1] = vm.make_array(*vm.object_array, 1);
    begin_marking(vm);
    vm.handles[0] = load_element(*holder, 0);
    steal(*holder, vm.handles[1]);
    finish_marking(vm);
    EXPECT_FALSE(*holder);
    EXPECT_EQ(*loot, vm.handles[0]);
  });
}

TEST(Snapshot, EveryKindOfStoreLogsWhatItOverwrites) {
  constexpr size_t kFirst = element_offset(0);
  expect_loot_to_survive([](Ref holder, Ref /*empty*/) { store_ref(holder, kFirst, Ref()); });
  expect_loot_to_survive([](Ref holder, Ref /*empty*/) { exchange_ref(holder, kFirst, Ref()); });
  expect_loot_to_survive([](Ref holder, Ref /*empty*/) {
    compare_and_exchange_ref(holder, kFirst, load_ref(holder, kFirst), Ref());
  });
  expect_loot_to_survive([](Ref holder, Ref empty) { copy_elements(empty, 0, holder, 0, 1); });
}

TEST(Snapshot, ReadingAWeakPlaceKeepsTheObjectButComparingDoesNot) {
  under_g1([](MockVm& vm) {
    vm.handles[3] = vm.make(*vm.node);
    vm.handles[0] = vm.make_reference(ReferenceStrength::kWeak, 3);
    vm.handles[4] = vm.make(*vm.node);
    vm.handles[1] = vm.make_reference(ReferenceStrength::kWeak, 4);
    // A young collection takes weak roots for strong, so these get the referents promoted.
    new_root(RootStrength::kWeak, std::exchange(vm.handles[3], Ref()));
    new_root(RootStrength::kWeak, std::exchange(vm.handles[4], Ref()));
    const Ref* root = new_root(RootStrength::kWeak, vm.make(*vm.node));
    begin_marking(vm);
    EXPECT_TRUE(load_referent(vm.handles[0]));
    EXPECT_FALSE(refers_to(vm.handles[1], Ref()));
    EXPECT_TRUE(load_root(root));
    finish_marking(vm);
    EXPECT_FALSE(refers_to(vm.handles[0], Ref()));
    EXPECT_TRUE(refers_to(vm.handles[1], Ref()));
    EXPECT_TRUE(*root);
  });
}

TEST(Snapshot, WhatIsNewerSurvivesTheCycleUnreached) {
  under_g1([](MockVm& vm) {
    const Ref* older = new_root(RootStrength::kWeak, vm.make(*vm.node));
    begin_marking(vm);
    constexpr int32_t kHumongousLength = kMiB;
    const Ref array = allocate(vm.mutator, array_size(0, kHumongousLength));
    lock_word(array) = static_cast<uint32_t>(vm.byte_array->id());
    raw_field<int32_t>(array, kArrayLengthOffset) = kHumongousLength;
    const Ref* newer = new_root(RootStrength::kWeak, array);
    finish_marking(vm);
    EXPECT_FALSE(*older);
    EXPECT_EQ(*newer, array);
  });
}

TEST(Snapshot, TheLogOfAThreadThatEndsIsNotLost) {
  under_g1([](MockVm& vm) {
    const Ref* root = new_root(RootStrength::kWeak, vm.make(*vm.node));
    begin_marking(vm);
    Mutator brief;
    attach(brief);
    brief.log->entries[brief.log->count++] = *root;
    detach(brief);
    finish_marking(vm);
    EXPECT_TRUE(*root);
  });
}

}  // namespace
}  // namespace bromo::gc
