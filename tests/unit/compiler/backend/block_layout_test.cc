#include "compiler/backend/block_layout.h"

#include <gtest/gtest.h>

#include <vector>

#include "compiler/backend/function_builder.h"

namespace bromo::compiler::lir {
namespace {

using Order = std::vector<BlockId>;

Function& build_diamond(Builder& builder, float first_share) {
  builder.begin_block({});
  builder.begin_block({0}, first_share);
  builder.begin_block({0}, 1 - first_share);
  builder.begin_block({1, 2});
  return builder.link();
}

TEST(BlockLayout, TheLikelySideFallsThrough) {
  Builder builder;
  EXPECT_EQ(lay_out_blocks(build_diamond(builder, 0.4F), [](BlockId) { return false; }).order,
            Order({0, 2, 1, 3}));
}

TEST(BlockLayout, ColdCodeComesLast) {
  Builder builder;
  EXPECT_EQ(lay_out_blocks(build_diamond(builder, 0.001F), [](BlockId) { return false; }).order,
            Order({0, 2, 3, 1}));
}

TEST(BlockLayout, JumpsSkipEmptyBlocks) {
  Builder builder;
  const BlockLayout layout =
      lay_out_blocks(build_diamond(builder, 0.5F), [](BlockId block) { return block == 1; });
  EXPECT_EQ(layout.order, Order({0, 2, 3}));
  EXPECT_EQ(layout.targets[1], 3U);
}

TEST(BlockLayout, ALoopTestsAtItsEnd) {
  Builder builder;
  builder.begin_block({});
  builder.begin_block({0}, 100, 1);
  builder.begin_block({1}, 99, 1);
  builder.add_back_edge(1);
  builder.begin_block({1});
  const BlockLayout layout = lay_out_blocks(builder.link(), [](BlockId) { return false; });
  EXPECT_EQ(layout.order, Order({0, 2, 1, 3}));
  EXPECT_EQ(layout.starts_loop, std::vector<bool>({false, false, true, false}));
}

}  // namespace
}  // namespace bromo::compiler::lir
