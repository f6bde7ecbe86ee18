#include "pass_test.h"

namespace bromo::compiler {
namespace {

class RemoveAllocationsTest : public PassTest {
 protected:
  Node* point(Node* x) {
    Node* object = allocate();
    emit_.store(object, nullptr, kX, x);
    return object;
  }

  void publish_with_probability(float probability) {
    Node* object = point(n_);
    Path usual = emit_.fork(is_positive_, 1 - probability);
    call({object});
    give(number(0));
    emit_.resume(usual);
    run(remove_allocations);
  }
};

TEST_F(RemoveAllocationsTest, DescribesARemovedObjectToDeoptimisation) {
  Node* object = point(n_);
  call();
  Node* exit = guard(is_positive_, {object, object});
  give(emit_.load(object, nullptr, kX));
  run(remove_allocations);
  EXPECT_EQ(count(Op::kNewInstance) + count(Op::kStore) + count(Op::kLoad), 0);
  EXPECT_EQ(all(Op::kReturn).front()->input(0), n_);
  ASSERT_TRUE(exit->state->values[0]->is(Op::kVirtualObject));
  EXPECT_EQ(exit->state->values[0]->input(0), n_);
  EXPECT_EQ(exit->state->values[0], exit->state->values[1]);
}

TEST_F(RemoveAllocationsTest, KeepsWhatAnEscapingObjectHolds) {
  Node* held = point(n_);
  Node* holder = allocate();
  emit_.store(holder, nullptr, next_, held);
  give(holder);
  run(remove_allocations);
  EXPECT_EQ(count(Op::kNewInstance), 2);
}

TEST_F(RemoveAllocationsTest, AllocatesOnlyWhereItRarelyEscapes) {
  publish_with_probability(0.1f);
  ASSERT_EQ(count(Op::kNewInstance), 1);
  EXPECT_EQ(all(Op::kNewInstance).front()->block, all(Op::kCallRuntime).front()->block);
}

TEST_F(RemoveAllocationsTest, LeavesAnObjectThatMostlyEscapes) {
  publish_with_probability(0.9f);
  EXPECT_EQ(all(Op::kNewInstance).front()->block, graph_.entry());
}

TEST_F(RemoveAllocationsTest, NeverResumesBeforeAnEffect) {
  Node* object = point(n_);
  emit_.store(p_, nullptr, kX, n_);
  Path usual = emit_.fork(is_positive_, 0.99f);
  give(object);
  emit_.resume(usual);
  run(remove_allocations);
  EXPECT_EQ(all(Op::kNewInstance).front()->block, graph_.entry());
}

TEST_F(RemoveAllocationsTest, CarriesFieldsRoundALoop) {
  Node* sum = point(n_);
  loop(n_, [&](Node* i) {
    emit_.store(sum, nullptr, kX, emit_.binary(Op::kAdd, emit_.load(sum, nullptr, kX), i));
  });
  give(emit_.load(sum, nullptr, kX));
  run(remove_allocations);
  EXPECT_EQ(count(Op::kNewInstance), 0);
  EXPECT_TRUE(all(Op::kReturn).front()->input(0)->is(Op::kPhi));
}

TEST_F(RemoveAllocationsTest, MergesLikeObjects) {
  Path other = emit_.fork(is_positive_, 0.5f);
  Node* a = point(number(1));
  Path first = emit_.leave();
  emit_.resume(other);
  give(emit_.load(emit_.rejoin(point(number(2)), first, a), nullptr, kX));
  run(remove_allocations);
  EXPECT_EQ(count(Op::kNewInstance), 0);
}

TEST_F(RemoveAllocationsTest, KeepsAnObjectWithTwoNames) {
  Node* a = point(number(1));
  Path same = emit_.fork(is_positive_, 0.5f);
  emit_.store(emit_.rejoin(point(number(2)), same, a), nullptr, kX, n_);
  give(emit_.load(a, nullptr, kX));
  run(remove_allocations);
  EXPECT_EQ(count(Op::kNewInstance), 2);
}

TEST_F(RemoveAllocationsTest, RemovesALockButTellsDeoptimisation) {
  Node* object = point(n_);
  add(Op::kMonitorEnter, Type::kVoid, {object}, state_with());
  Node* exit = guard(is_positive_);
  emit_.add(Op::kMonitorExit, Type::kVoid, {object});
  run(remove_allocations);
  EXPECT_EQ(count(Op::kMonitorEnter) + count(Op::kMonitorExit), 0);
  EXPECT_EQ(exit->state->removed_locks().size(), 1);
}

TEST_F(RemoveAllocationsTest, KeepsALockBeneathARealOne) {
  Node* object = point(n_);
  for (Node* locked : {object, p_}) add(Op::kMonitorEnter, Type::kVoid, {locked}, state_with());
  for (Node* locked : {p_, object}) emit_.add(Op::kMonitorExit, Type::kVoid, {locked});
  run(remove_allocations);
  EXPECT_EQ(count(Op::kMonitorEnter), 2);
}

TEST_F(RemoveAllocationsTest, ExpandsABoxThatEscapes) {
  Node* box = add(Op::kBox, Type::kRef, {n_, p_}, state_with());
  box->klass = &klass_;
  give(box);
  run(remove_allocations);
  ASSERT_EQ(count(Op::kBox), 1);
  run(expand_boxes);
  EXPECT_EQ(count(Op::kBox), 0);
  EXPECT_EQ(count(Op::kNewInstance), 1);
}

}  // namespace
}  // namespace bromo::compiler
