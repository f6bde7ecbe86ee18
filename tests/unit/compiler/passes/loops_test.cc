#include "compiler/builder/value_types.h"
#include "pass_test.h"

namespace bromo::compiler {
namespace {

class LoopTest : public PassTest {
 protected:
  static constexpr MemoryAccess kInts = element_access(ValueType::kInt);

  Node* element(Node* index) {
    guard(emit_.is_null(p_).negated());
    guard({Condition::kBelow, index, emit_.load(p_, nullptr, kLengthAccess)});
    return emit_.load(p_, index, kInts);
  }

  void leave_if(Comparison comparison) {
    Path stays = emit_.fork(comparison.negated(), 0.999f);
    give(n_);
    emit_.resume(stays);
  }

  void increment(Node* object) {
    emit_.store(object, nullptr, kX, emit_.binary(Op::kAdd, emit_.load(object, nullptr, kX), 1));
  }
};

TEST_F(LoopTest, ChecksARangeBeforeTheLoop) {
  loop(n_, [&](Node* i) { element(emit_.binary(Op::kAdd, emit_.binary(Op::kMul, i, 2), n_)); });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kGuard, 1), 0);
  EXPECT_EQ(count(Op::kLoad, 1), 1);
  for (const Node* exit : all(Op::kGuard)) EXPECT_EQ(exit->state->values[0], number(0));
}

TEST_F(LoopTest, KeepsTheCheckOfAnIrregularIndex) {
  loop(n_, [&](Node* i) { element(emit_.binary(Op::kMul, i, i)); });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kGuard, 1), 1);
}

TEST_F(LoopTest, KeepsALoadBehindTheTestOfItsObject) {
  loop(n_, [&](Node*) {
    leave_if(emit_.is_null(p_));
    emit_.load(p_, nullptr, kX);
  });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kLoad, 1), 1);
}

TEST_F(LoopTest, KeepsALoadBehindTheTestOfAConstant) {
  loop(n_, [&](Node*) {
    leave_if(emit_.is_null(p_));
    emit_.load(p_, nullptr, kX);
  });
  // As when escape analysis finds that a field was never set.
  run([](Graph&) {});
  for (const Op op : {Op::kBranch, Op::kLoad}) {
    for (Node* node : all(op)) {
      if (node->input(0) == p_) node->inputs[0] = graph_.constant(Type::kRef, 0);
    }
  }
  hoist_from_loops(graph_);
  EXPECT_EQ(count(Op::kLoad, 1), 1);
}

TEST_F(LoopTest, KeepsALoadThatACallMayChange) {
  loop(n_, [&](Node*) {
    emit_.load(p_, nullptr, kX);
    call();
  });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kLoad, 1), 1);
}

TEST_F(LoopTest, CarriesAFieldInAPhi) {
  loop(n_, [&](Node*) { increment(p_); });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kLoad, 1), 0);
  EXPECT_EQ(count(Op::kStore, 1), 1);
}

TEST_F(LoopTest, ReloadsAFieldOfObjectsThatMayBeOne) {
  loop(n_, [&](Node*) {
    increment(p_);
    increment(q_);
  });
  run(hoist_from_loops);
  EXPECT_EQ(count(Op::kLoad, 1), 2);
}

TEST_F(LoopTest, UnrollsIntoAnInnerLoopWithoutAPoll) {
  loop(n_, [&](Node* i) { emit_.store(p_, i, kInts, n_); });
  run(unroll_loops);
  std::vector<Node*> stores = all(Op::kStore, 2);
  ASSERT_EQ(stores.size(), 4);
  EXPECT_EQ(stores[3]->input(1), stores[0]->input(1));
  EXPECT_EQ(stores[3]->access.offset, kInts.offset + 12);
  EXPECT_EQ(count(Op::kPoll, 2), 0);
  EXPECT_EQ(count(Op::kPoll, 1), 1);
}

TEST_F(LoopTest, UnrollsASearch) {
  loop(n_, [&](Node* i) { leave_if({Condition::kEqual, emit_.load(p_, i, kInts), n_}); });
  run(unroll_loops);
  EXPECT_EQ(count(Op::kLoad, 2), 4);
}

TEST_F(LoopTest, DoesNotRepeatAnEffectBeforeAnExit) {
  loop(n_, [&](Node* i) {
    increment(q_);
    leave_if({Condition::kEqual, emit_.load(p_, i, kInts), n_});
  });
  run(unroll_loops);
  EXPECT_EQ(graph_.loops().size(), 1);
}

TEST_F(LoopTest, DoesNotUnrollAShortLoop) {
  loop(
      n_, [&](Node* i) { emit_.store(p_, i, kInts, n_); }, 0.5f);
  run(unroll_loops);
  EXPECT_EQ(graph_.loops().size(), 1);
}

TEST_F(LoopTest, FlattensOnlyALoopOfAFewIterations) {
  for (int32_t trips : {3, 100}) loop(number(trips), [&](Node* i) { emit_.store(p_, i, kInts, n_); });
  run(flatten_loops);
  EXPECT_EQ(graph_.loops().size(), 1);
  EXPECT_EQ(count(Op::kStore) - count(Op::kStore, 1), 3);
}

TEST_F(LoopTest, PeelsALoopThatRepeatsACheck) {
  Node* counter = nullptr;
  loop(n_, [&](Node* i) { element(counter = i); });
  give(counter);
  run(peel_loops);
  run(number_values);
  ASSERT_EQ(count(Op::kGuard, 1), 1);
  EXPECT_EQ(all(Op::kGuard, 1).front()->condition, Condition::kBelow);
}

TEST_F(LoopTest, DoesNotPeelForACheckThatVaries) {
  loop(n_, [&](Node* i) { guard({Condition::kNotEqual, i, number(7)}); });
  run(peel_loops);
  EXPECT_EQ(count(Op::kGuard), 1);
}

TEST_F(LoopTest, PollsOnlyWhereALoopMayBeLong) {
  loop(number(100), [](Node*) {});
  loop(n_, [](Node*) {});
  run(remove_polls);
  ASSERT_EQ(count(Op::kPoll), 1);
  EXPECT_EQ(all(Op::kPoll).front()->block->terminator()->input(1), n_);
}

}  // namespace
}  // namespace bromo::compiler
