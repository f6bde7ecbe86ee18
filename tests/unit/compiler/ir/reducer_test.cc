#include "compiler/ir/reducer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <unordered_map>
#include <vector>

#include "compiler/builder/emitter.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/check.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/print.h"
#include "compiler/passes/passes.h"

namespace bromo::compiler {
namespace {

constexpr MemoryAccess kX{8, Alias::kFirstField, Width::kInt32, 0};
constexpr MemoryAccess kY{12, static_cast<Alias>(static_cast<int>(Alias::kFirstField) + 1), Width::kInt32, 0};

class ReducerTest : public testing::Test {
 protected:
  Node* parameter(Type type) { return emit_.add(Op::kParameter, type, {}); }
  Node* number(int32_t value) { return graph_.int_constant(value); }

  void guard(Comparison comparison) {
    Node* node = graph_.new_node(Op::kGuard, Type::kVoid, {comparison.a, comparison.b});
    node->condition = comparison.condition;
    node->state = graph_.make<FrameState>();
    emit_.add(node);
  }

  size_t count(Op op) const {
    size_t total = 0;
    for (const Block* block : graph_.blocks()) {
      total +=
          std::count_if(block->nodes.begin(), block->nodes.end(), [op](Node* node) { return node->is(op); });
    }
    return total;
  }

  // for (i = start; i `test` length; i += step) check(i is an index);
  size_t checks_left_in_loop(int32_t start, Condition test, int32_t step) {
    Node* length = emit_.load(parameter(Type::kRef), nullptr, {8, Alias::kArrayLength, Width::kInt32, 0});
    Block* header = emit_.begin_loop();
    header->entry_state = graph_.make<FrameState>();
    Node* i = graph_.new_node(Op::kPhi, Type::kInt, {number(start)});
    i->block = header;
    header->phis.push_back(i);
    Path done = emit_.fork(Comparison{test, i, length}.negated(), 0.1f);
    guard({Condition::kBelow, i, length});
    graph_.append_input(i, emit_.binary(Op::kAdd, i, step));
    emit_.jump_back(header);
    emit_.resume(done);
    emit_.end(graph_.new_node(Op::kReturn, Type::kVoid));
    analyze_control_flow(graph_);
    number_values(graph_);
    EXPECT_EQ(find_fault(graph_), std::nullopt) << print(graph_);
    return count(Op::kGuard);
  }

  Graph graph_;
  Emitter emit_{graph_};
};

TEST_F(ReducerTest, FoldsAsJavaDoes) {
  EXPECT_EQ(emit_.binary(Op::kDiv, number(INT32_MIN), -1), number(INT32_MIN));
  EXPECT_EQ(emit_.binary(Op::kRem, number(-7), 2), number(-1));
  EXPECT_EQ(emit_.binary(Op::kShl, number(1), 33), number(2));
  EXPECT_EQ(emit_.binary(Op::kUnsignedShr, number(-1), 28), number(15));
  auto to_int = [&](double value) {
    return emit_.convert(graph_.constant(Type::kDouble, std::bit_cast<int64_t>(value)), Type::kInt);
  };
  EXPECT_EQ(to_int(NAN), number(0));
  EXPECT_EQ(to_int(1e30), number(INT32_MAX));
  EXPECT_EQ(to_int(-1.9), number(-1));
}

TEST_F(ReducerTest, ForwardsAStoreUntilItsAliasIsWritten) {
  Node* a = parameter(Type::kRef);
  Node* b = parameter(Type::kRef);
  emit_.store(a, nullptr, kX, number(4));
  emit_.store(b, nullptr, kY, number(5));
  EXPECT_EQ(emit_.load(a, nullptr, kX), number(4));
  emit_.store(b, nullptr, kX, number(6));
  EXPECT_TRUE(emit_.load(a, nullptr, kX)->is(Op::kLoad));
}

TEST_F(ReducerTest, AJoinKeepsOnlyWhatBothPathsKnow) {
  Node* a = parameter(Type::kRef);
  Node* x = emit_.load(a, nullptr, kX);
  Node* y = emit_.load(a, nullptr, kY);
  Comparison small{Condition::kLess, x, number(3)};
  Path other = emit_.fork(small, 0.5f);
  EXPECT_EQ(emit_.decide(small), false);
  emit_.store(a, nullptr, kY, number(1));
  emit_.rejoin(other);
  EXPECT_EQ(emit_.decide(small), std::nullopt);
  EXPECT_EQ(emit_.load(a, nullptr, kX), x);
  EXPECT_NE(emit_.load(a, nullptr, kY), y);
  EXPECT_NE(emit_.load(a, nullptr, kY), number(1));
}

TEST_F(ReducerTest, DropsTheCheckOfAnIndexThatCountsUpToTheLength) {
  EXPECT_EQ(checks_left_in_loop(0, Condition::kLess, 1), 0U);
}
TEST_F(ReducerTest, KeepsTheCheckIfTheIndexStartsNegative) {
  EXPECT_EQ(checks_left_in_loop(-1, Condition::kLess, 1), 1U);
}
TEST_F(ReducerTest, KeepsTheCheckIfTheIndexMayWrap) {
  EXPECT_EQ(checks_left_in_loop(0, Condition::kLess, 2), 1U);
}
TEST_F(ReducerTest, KeepsTheCheckIfTheIndexMayReachTheLength) {
  EXPECT_EQ(checks_left_in_loop(0, Condition::kLessEqual, 1), 1U);
}

// Builds a random expression twice over: reduced from unknown parameters, and folded from their values.
// Whatever the reducer rewrites, bounds or decides must agree with the folded side.
class RandomProgram {
 public:
  explicit RandomProgram(uint32_t seed) : random_(seed) {
    for (Type type : {Type::kInt, Type::kInt, Type::kLong, Type::kLong}) {
      Node* parameter = emit_.add(Op::kParameter, type, {});
      values_[parameter] = interesting(type);
      pool_.push_back({parameter, values_[parameter]});
    }
  }

  void step() {
    static constexpr Op kOps[] = {Op::kAdd,         Op::kSub,         Op::kMul,        Op::kDiv, Op::kRem,
                                  Op::kAnd,         Op::kOr,          Op::kXor,        Op::kShl, Op::kShr,
                                  Op::kUnsignedShr, Op::kUnsignedDiv, Op::kUnsignedRem};
    Type type = random_() % 2 == 0 ? Type::kInt : Type::kLong;
    Pair a = pick(type);
    Op op = kOps[random_() % std::size(kOps)];
    Pair b = pick(op >= Op::kShl ? Type::kInt : type);
    if (random_() % 4 == 0) return compare(a, pick(type));
    if (random_() % 6 == 0) {
      Type other = type == Type::kInt ? Type::kLong : Type::kInt;
      return keep({emit_.convert(a.reduced, other), emit_.convert(a.value, other)});
    }
    if (random_() % 9 == 0 && type == Type::kInt) {
      auto width = static_cast<Width>(random_() % 4);
      return keep({emit_.narrow(a.reduced, width), emit_.narrow(a.value, width)});
    }
    if (b.value->bits == 0 && op >= Op::kDiv && op <= Op::kUnsignedRem) return;
    keep({emit_.binary(op, a.reduced, b.reduced), emit_.binary(op, a.value, b.value)});
  }

 private:
  struct Pair {
    Node* reduced;
    Node* value;
  };

  Node* interesting(Type type) {
    int64_t power = static_cast<int64_t>(uint64_t{1} << random_() % 64);
    uint64_t choices[] = {random_() % 12,
                          static_cast<uint64_t>(power),
                          static_cast<uint64_t>(power) - 1,
                          random_(),
                          uint64_t{1} << 31,
                          uint64_t{1} << 63};
    uint64_t bits = choices[random_() % std::size(choices)];
    return graph_.constant(type, static_cast<int64_t>(random_() % 4 == 0 ? 0 - bits : bits));
  }

  Pair pick(Type type) {
    for (;;) {
      if (random_() % 5 == 0) {
        Node* constant = interesting(type);
        return {constant, constant};
      }
      Pair pair = pool_[random_() % pool_.size()];
      if (pair.value->type == type) return pair;
    }
  }

  Node* evaluate(Node* node) {
    if (node->is_constant()) return node;
    if (auto found = values_.find(node); found != values_.end()) return found->second;
    Node* copy = graph_.clone(*node);
    for (Node*& input : copy->inputs) input = evaluate(input);
    if (copy->is(Op::kSelect))
      return copy->input(fold(copy->condition, *copy->input(0), *copy->input(1)) ? 2 : 3);
    return values_[node] = graph_.constant(copy->type, fold(*copy).value());
  }

  void keep(Pair pair) {
    ASSERT_EQ(evaluate(pair.reduced)->bits, pair.value->bits) << print(graph_);
    ASSERT_TRUE((Range{pair.value->bits, pair.value->bits}.within(emit_.range_of(pair.reduced))))
        << print(graph_);
    pool_.push_back(pair);
  }

  void compare(Pair a, Pair b) {
    Comparison comparison{static_cast<Condition>(random_() % 10), a.reduced, b.reduced};
    bool holds = fold(comparison.condition, *a.value, *b.value);
    Node* three_way = emit_.select({Condition::kLess, a.reduced, b.reduced}, graph_.int_constant(-1),
                                   emit_.select({Condition::kEqual, a.reduced, b.reduced},
                                                graph_.int_constant(0), graph_.int_constant(1)));
    keep(
        {three_way, graph_.int_constant(a.value->bits < b.value->bits ? -1 : a.value->bits > b.value->bits)});
    ASSERT_NE(emit_.decide(comparison), !holds) << print(graph_);
    ASSERT_EQ(fold(comparison.condition, *evaluate(comparison.a), *evaluate(comparison.b)), holds);
    emit_.assume(holds ? comparison : comparison.negated());
  }

  std::mt19937_64 random_;
  Graph graph_;
  Emitter emit_{graph_};
  std::vector<Pair> pool_;
  std::unordered_map<Node*, Node*> values_;
};

TEST(ReducerProperty, KeepsEveryValue) {
  for (uint32_t seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomProgram program(seed);
    for (int i = 0; i < 40 && !HasFailure(); ++i) program.step();
  }
}

TEST(Analysis, RefusesALoopWithTwoWaysIn) {
  Graph graph;
  Block* entry = graph.new_block();
  Block* a = graph.new_block();
  Block* b = graph.new_block();
  link(entry, a);
  link(a, b);
  link(b, a);
  ASSERT_TRUE(analyze_control_flow(graph));
  EXPECT_EQ(b->loop, a->loop);
  link(entry, b);
  EXPECT_FALSE(analyze_control_flow(graph));
}

TEST_F(ReducerTest, TheCheckerFindsAUseOutsideItsDefinitionsReach) {
  Node* x = parameter(Type::kInt);
  Path other = emit_.fork(emit_.is_true(x), 0.5f);
  Node* sum = emit_.binary(Op::kAdd, x, 1);
  emit_.rejoin(other);
  emit_.end(graph_.new_node(Op::kReturn, Type::kVoid, {sum}));
  analyze_control_flow(graph_);
  EXPECT_NE(find_fault(graph_).value_or("").find("does not dominate"), std::string::npos);
}

}  // namespace
}  // namespace bromo::compiler
