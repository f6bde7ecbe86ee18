#include "pass_test.h"

namespace bromo::compiler {
namespace {

class BranchTest : public PassTest {
 protected:
  Node* either(Node* if_positive, Node* otherwise, float probability = 0.5f) {
    Path positive = emit_.fork(is_positive_, probability);
    return emit_.rejoin(otherwise, positive, if_positive);
  }

  void test_for_null(Node* object, bool is_used_after_both) {
    Path null = emit_.fork(emit_.is_null(object), 0.5f);
    emit_.load(object, nullptr, kX);
    emit_.rejoin(null);
    if (is_used_after_both) give(object);
  }
};

TEST_F(BranchTest, ConvertsAnUnpredictableBranch) {
  give(either(n_, number(0)));
  run(convert_branches);
  EXPECT_EQ(count(Op::kBranch), 0);
  ASSERT_EQ(count(Op::kSelect), 1);
  EXPECT_EQ(all(Op::kSelect).front()->input(2), n_);
}

TEST_F(BranchTest, KeepsALopsidedBranch) {
  give(either(n_, number(0), 0.99f));
  run(convert_branches);
  EXPECT_EQ(count(Op::kBranch), 1);
}

TEST_F(BranchTest, KeepsTheBranchAroundALoad) {
  Path null = emit_.fork(emit_.is_null(p_), 0.5f);
  give(emit_.rejoin(emit_.load(p_, nullptr, kX), null, n_));
  run(convert_branches);
  EXPECT_EQ(count(Op::kBranch), 1);
}

TEST_F(BranchTest, SkipsATestWhoseOutcomeEachPathKnows) {
  guard(emit_.is_null(p_).negated());
  test_for_null(either(p_, graph_.null()), false);
  run(thread_jumps);
  EXPECT_EQ(count(Op::kBranch), 1);
  EXPECT_EQ(all(Op::kLoad).front()->input(0), p_);
}

TEST_F(BranchTest, KeepsATestWhosePhiIsUsedAfterIt) {
  guard(emit_.is_null(p_).negated());
  test_for_null(either(p_, graph_.null()), true);
  run(thread_jumps);
  EXPECT_EQ(count(Op::kBranch), 2);
}

using StoreTest = PassTest;

TEST_F(StoreTest, MarksNoCardOfANewObject) {
  emit_.store(allocate(), nullptr, next_, p_);
  run(elide_card_marks);
  EXPECT_EQ(count(Op::kWriteBarrier), 0);
  EXPECT_TRUE(all(Op::kStore).front()->is_unlogged);
}

TEST_F(StoreTest, MarksOnceASecondAllocationMayHavePromotedTheFirst) {
  Node* first = allocate();
  emit_.store(first, nullptr, next_, allocate());
  run(elide_card_marks);
  EXPECT_EQ(count(Op::kWriteBarrier), 1);
  EXPECT_FALSE(all(Op::kStore).front()->is_unlogged);
}

TEST_F(StoreTest, MarksAnInstanceOnceBetweenSafepoints) {
  emit_.store(p_, nullptr, next_, q_);
  emit_.store(p_, nullptr, other_, q_);
  loop(n_, [&](Node*) { emit_.store(p_, nullptr, next_, q_); });
  run(elide_card_marks);
  EXPECT_EQ(count(Op::kWriteBarrier), 2);
  EXPECT_EQ(count(Op::kWriteBarrier, 1), 1);
}

TEST_F(StoreTest, RemovesAnOverwrittenStore) {
  emit_.store(p_, nullptr, kX, number(1));
  emit_.store(p_, nullptr, kX, n_);
  run(remove_dead_stores);
  ASSERT_EQ(count(Op::kStore), 1);
  EXPECT_EQ(all(Op::kStore).front()->input(2), n_);
}

TEST_F(StoreTest, KeepsStoresThatMayBeSeen) {
  emit_.store(p_, nullptr, kX, number(1));
  guard(is_positive_);
  emit_.store(p_, nullptr, kX, number(2));
  emit_.store(p_, nullptr, kX, emit_.load(q_, nullptr, kX));
  run(remove_dead_stores);
  EXPECT_EQ(count(Op::kStore), 3);
}

}  // namespace
}  // namespace bromo::compiler
