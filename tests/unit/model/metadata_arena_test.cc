#include "model/metadata_arena.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace bromo {
namespace {

class MetadataArenaTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { ASSERT_TRUE(reserve_address_space(kMiB).ok()); }

  // Dirties everything that it gets, so that a later arena would notice.
  static void use_and_drop_an_arena() {
    std::mt19937 random(1);
    MetadataArena arena(true);
    for (int i = 0; i < 300; ++i) {
      const size_t size = 1 + random() % (i % 50 == 0 ? 200'000 : 700);
      const bool is_class = i % 3 == 0;
      auto* const bytes = static_cast<char*>(is_class ? arena.allocate_class(size) : arena.allocate(size));
      ASSERT_TRUE((is_class ? kClassRegion : kMetadataRegion).contains(bytes));
      ASSERT_EQ(reinterpret_cast<uintptr_t>(bytes) % (is_class ? 64 : 8), 0U);
      ASSERT_EQ(static_cast<size_t>(std::count(bytes, bytes + size, 0)), size);
      std::memset(bytes, 0xff, size);
    }
  }
};

TEST_F(MetadataArenaTest, DroppedArenasAreReusedZeroed) {
  use_and_drop_an_arena();
  const size_t extent = used_metadata_region().size() + used_class_region().size();
  for (int round = 0; round < 5; ++round) use_and_drop_an_arena();
  EXPECT_EQ(used_metadata_region().size() + used_class_region().size(), extent);
  EXPECT_EQ(metadata_committed(), 0U);
}

}  // namespace
}  // namespace bromo
