#include "model/metadata_arena.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <random>
#include <vector>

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

TEST_F(MetadataArenaTest, SmallArenasGiveTheirPagesBack) {
  std::vector<std::unique_ptr<MetadataArena>> arenas(100);
  for (auto& arena : arenas) {
    arena = std::make_unique<MetadataArena>(true);
    std::memset(arena->allocate(100), 0xff, 100);
  }
  arenas.clear();
  const std::span<std::byte> used = used_metadata_region();
  std::vector<uint8_t> is_resident(used.size() / kPageSize);
  ASSERT_EQ(mincore(used.data(), used.size(), is_resident.data()), 0);
  EXPECT_EQ(std::count(is_resident.begin(), is_resident.end(), 1), 0);
}

}  // namespace
}  // namespace bromo
