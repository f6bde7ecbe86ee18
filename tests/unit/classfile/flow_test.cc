#include "classfile/flow.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "classfile/class_builder.h"

namespace bromo::classfile {
namespace {

using enum Opcode;
using Numbers = std::vector<uint32_t>;

Numbers members(const SlotSet& set) {
  Numbers slots;
  set.for_each([&](uint32_t slot) { slots.push_back(slot); });
  return slots;
}

Parsed method(const Body& body) { return ClassBuilder().add_static("()V", body).parsed(); }

// 0: while (local 1 != 0) { 4: use local 0 } 9: return; 10: dead code
const Data kLoop = {kIload1, kIfeq, u2(8), kAload0, kPop, kGoto, u2(-6), kReturn, kAload2, kAthrow};

TEST(BlockGraph, FindsLoopsAndDeadCode) {
  const Parsed parsed = method({kLoop});
  const BlockGraph graph(parsed.code());
  ASSERT_EQ(graph.blocks().size(), 4U);
  EXPECT_EQ(Numbers(graph.reverse_post_order().begin(), graph.reverse_post_order().end()),
            (Numbers{0, 1, 2}));
  EXPECT_TRUE(graph[0].is_loop_header);
  EXPECT_FALSE(graph[1].is_loop_header);
  EXPECT_EQ(graph[0].predecessor_count, 1U);
  EXPECT_FALSE(graph[3].is_reachable);
  EXPECT_EQ(graph.block_at(7), 1U);
}

TEST(BlockGraph, ListsHandlersUpToTheFirstThatCatchesAll) {
  ClassBuilder b;
  const Parsed parsed =
      b.add_static("()V", {{kNop, kNop, kReturn, kAthrow},
                           {handler(0, 2, 3, b.type("E")), handler(1, 2, 3), handler(0, 2, 3)}})
          .parsed();
  const BlockGraph graph(parsed.code());
  const auto handlers = [&](BlockIndex block) {
    return Numbers(graph[block].handlers.begin(), graph[block].handlers.end());
  };
  EXPECT_EQ(handlers(0), (Numbers{0, 2}));
  EXPECT_EQ(handlers(1), (Numbers{0, 1}));
  EXPECT_EQ(handlers(2), Numbers{});
  EXPECT_TRUE(graph[3].is_handler && graph[3].is_reachable);
}

TEST(Liveness, FollowsBackEdges) {
  const Parsed parsed = method({kLoop});
  const Liveness liveness(BlockGraph(parsed.code()));
  EXPECT_EQ(members(liveness.live_at(6)), (Numbers{0, 1}));
  EXPECT_EQ(members(liveness.live_at(9)), Numbers{});
}

TEST(Liveness, KeepsWhatAHandlerReadsEvenBeforeAStore) {
  const Parsed parsed =
      method({{kAconstNull, kAstore0, kAconstNull, kAstore0, kReturn, kAload0, kAthrow}, {handler(2, 4, 5)}});
  const Liveness liveness(BlockGraph(parsed.code()));
  EXPECT_EQ(members(liveness.live_at(1)), Numbers{});
  EXPECT_EQ(members(liveness.live_at(3)), Numbers{0});
  EXPECT_EQ(members(liveness.live_at(4)), Numbers{});
}

TEST(FrameMaps, ForgetALocalBetweenItsUsesAsAReference) {
  const Parsed parsed =
      method({{kAload0, kPop, kIconst0, kIstore0, kIload0, kPop, kAconstNull, kAstore0, kAload0, kAthrow}});
  const FrameMaps maps(parsed.file(), parsed.code());
  for (uint32_t bci = 0; bci < 10; ++bci)
    EXPECT_EQ(maps.at(bci).local_references.contains(0), bci == 0 || bci == 8) << bci;
}

TEST(FrameMaps, TrackReferencesThroughShufflesAndCalls) {
  ClassBuilder b;
  const Data call = {kInvokestatic, b.ref("A", "m", "(LA;JLA;)[I")};
  const Parsed parsed =
      b.add_static("()V", {{kIconst0, kLconst0, kAconstNull, kDupX2, call, kSwap, kReturn}}).parsed();
  const FrameMaps maps(parsed.file(), parsed.code());
  EXPECT_EQ(maps.at(4).stack_depth, 5U);
  EXPECT_EQ(members(maps.at(4).stack_references), (Numbers{1, 4}));
  EXPECT_EQ(members(maps.at(7).stack_references), Numbers{1});
  EXPECT_EQ(members(maps.at(8).stack_references), Numbers{0});
}

TEST(FrameMaps, DropAStackSlotThatIsAReferenceOnOnePathOnly) {
  const Parsed parsed = method({{kIconst0, kIfeq, u2(7), kAconstNull, kGoto, u2(4), kIconst1, kReturn}});
  const FrameMap map = FrameMaps(parsed.file(), parsed.code()).at(9);
  EXPECT_EQ(map.stack_depth, 1U);
  EXPECT_EQ(members(map.stack_references), Numbers{});
}

TEST(FrameMaps, AnswerAtEveryInstructionOfTheLongestMethod) {
  const Data code = {repeated({kAconstNull, kPop}, 32765), kWide, kAload, u2(999), kAthrow};
  const Parsed parsed = method({.code = code, .max_locals = 1000});
  const FrameMaps maps(parsed.file(), parsed.code());
  for (uint32_t bci = 0; bci <= 65530; ++bci) {
    const FrameMap map = maps.at(bci);
    ASSERT_TRUE(map.local_references.contains(999) && map.stack_depth == bci % 2) << bci;
  }
}

}  // namespace
}  // namespace bromo::classfile
