#include <gtest/gtest.h>

#include <algorithm>

#include "heap/mock_vm.h"
#include "model/root_table.h"

namespace bromo::gc {
namespace {

using Strength = ReferenceStrength;

// Runs the test under each pairing, where System.gc() is a full collection or, if it can be, a cycle.
void under_all(const std::function<void(MockVm&)>& test) {
  for (const std::string& pairing : kPairings) {
    MockVm::run(pairing + " -Xmx32m -Xmn1m", test);
    if (pairing.find("G1") != std::string::npos || pairing.find("ConcMarkSweep") != std::string::npos) {
      MockVm::run(pairing + " -Xmx32m -Xmn1m -XX:+ExplicitGCInvokesConcurrent", test);
    }
  }
}

TEST(References, WeakOnesAreClearedOnlyOnceTheReferentIsUnreachable) {
  under_all([](MockVm& vm) {
    vm.handles[0] = vm.make(*vm.node, 7);
    vm.handles[1] = vm.make_reference(Strength::kWeak, 0);
    vm.collect_young();
    collect(Cause::kSystemGc);
    EXPECT_TRUE(refers_to(vm.handles[1], vm.handles[0]));
    EXPECT_FALSE(has_pending_references());

    vm.handles[0] = Ref();
    collect(Cause::kSystemGc);
    EXPECT_FALSE(load_referent(vm.handles[1]));
    EXPECT_EQ(vm.take_pending(), std::vector{vm.handles[1]});
    EXPECT_EQ(vm.pending_notices, 1);
  });
}

TEST(References, YoungCollectionsClearThemToo) {
  under_all([](MockVm& vm) {
    vm.handles[0] = vm.make(*vm.node);
    vm.handles[0] = vm.make_reference(Strength::kWeak, 0);
    vm.collect_young();
    EXPECT_EQ(vm.count_logged("Pause Full"), 0U);
    EXPECT_FALSE(load_referent(vm.handles[0]));
    EXPECT_EQ(vm.take_pending(), std::vector{vm.handles[0]});
  });
}

TEST(References, FinalisationComesBetweenWeakAndPhantom) {
  under_all([](MockVm& vm) {
    vm.handles[1] = vm.make(*vm.node, 2);
    vm.handles[0] = vm.make(*vm.node, 1);
    store_ref(vm.handles[0], kLeft, vm.handles[1]);
    const Ref* weak_root = new_root(RootStrength::kWeak, vm.handles[1]);
    vm.handles[2] = vm.make_reference(Strength::kWeak, 1);
    vm.handles[3] = vm.make_reference(Strength::kFinal, 0);
    vm.handles[4] = vm.make_reference(Strength::kPhantom, 1);
    collect(Cause::kSystemGc);
    vm.handles[0] = vm.handles[1] = Ref();

    collect(Cause::kSystemGc);
    EXPECT_FALSE(load_referent(vm.handles[2]));
    const Ref child = load_ref(load_referent(vm.handles[3]), kLeft);
    EXPECT_EQ(id_of(child), 2);
    EXPECT_TRUE(refers_to(vm.handles[4], child));
    EXPECT_EQ(*weak_root, child);
    EXPECT_EQ(vm.take_pending().size(), 2U);

    collect(Cause::kSystemGc);
    EXPECT_FALSE(has_pending_references()) << "an object is finalised once";

    clear_referent(vm.handles[3]);
    collect(Cause::kSystemGc);
    EXPECT_EQ(vm.take_pending(), std::vector{vm.handles[4]});
    EXPECT_FALSE(*weak_root);
  });
}

TEST(References, SoftOnesLastUntilMemoryIsShort) {
  under_all([](MockVm& vm) {
    vm.handles[0] = vm.make_array(*vm.byte_array, 20'000'000);
    vm.handles[0] = vm.make_reference(Strength::kSoft, 0);
    collect(Cause::kSystemGc);
    EXPECT_TRUE(load_referent(vm.handles[0]));
    EXPECT_TRUE(vm.make_array(*vm.byte_array, 20'000'000));
    EXPECT_FALSE(load_referent(vm.handles[0]));
  });
}

TEST(ClassLiveness, AnInstanceOrAFrameKeepsTheMirrorAndItsStatics) {
  under_all([](MockVm& vm) {
    const Class& type = vm.define_unloadable(0);
    const Ref value = vm.make(*vm.node, 5);
    store_ref(vm.handles[0], vm.static_offset(), value);
    vm.handles[0] = vm.make(type);
    vm.collect_young();
    collect(Cause::kSystemGc);
    ASSERT_TRUE(*type.mirror);

    vm.handles[0] = Ref();
    vm.running_class = &type;
    collect(Cause::kSystemGc);
    ASSERT_TRUE(*type.mirror);
    EXPECT_EQ(id_of(load_ref(*type.mirror, vm.static_offset())), 5);
    EXPECT_EQ(vm.weak_root_notices, 0);

    vm.running_class = nullptr;
    collect(Cause::kSystemGc);
    EXPECT_FALSE(*type.mirror);
    EXPECT_EQ(vm.weak_root_notices, 1);
  });
}

TEST(ClassLiveness, CmsCyclesCanBeToldToKeepClasses) {
  MockVm::run("-XX:+UseConcMarkSweepGC -XX:+ExplicitGCInvokesConcurrent -XX:-CMSClassUnloadingEnabled",
              [](MockVm& vm) {
                const Class& type = vm.define_unloadable(0);
                vm.handles[0] = Ref();
                collect(Cause::kSystemGc);
                EXPECT_TRUE(*type.mirror);
                collect(Cause::kMetadataThreshold);
                EXPECT_FALSE(*type.mirror);
              });
}

}  // namespace
}  // namespace bromo::gc
