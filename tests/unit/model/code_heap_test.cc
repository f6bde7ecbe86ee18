#include "model/code_heap.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace bromo {
namespace {

TEST(CodeHeap, FindsEachBlobFromBothEndsThroughRandomReuse) {
  std::mt19937 random(1);
  const size_t used_before = code_heap_used();
  std::vector<CodeBlob*> blobs(200);
  for (int step = 0; step < 5000; ++step) {
    CodeBlob*& blob = blobs[random() % blobs.size()];
    if (blob == nullptr) {
      blob = allocate_code(CodeKind::kCompiled, 1 + random() % 5000, "test");
      continue;
    }
    const uint8_t* const first = blob->begin();
    ASSERT_EQ(find_code(first), blob);
    ASSERT_EQ(find_code(blob->end()), blob);
    free_code(*blob);
    blob = nullptr;
    ASSERT_EQ(find_code(first), nullptr);
  }
  for (CodeBlob* blob : blobs) {
    if (blob != nullptr) free_code(*blob);
  }
  EXPECT_EQ(code_heap_used(), used_before);
}

TEST(CodeHeap, KeepsAReserveForStubsAndMergesWhatIsFreed) {
  constexpr size_t kPiece = 1 << 20;
  std::vector<CodeBlob*> blobs;
  while (CodeBlob* const blob = allocate_code(CodeKind::kCompiled, kPiece, "test")) blobs.push_back(blob);
  blobs.push_back(allocate_code(CodeKind::kStub, kPiece, "test"));
  ASSERT_NE(blobs.back(), nullptr);

  for (const size_t parity : {0, 1}) {
    for (size_t i = parity; i < blobs.size(); i += 2) free_code(*blobs[i]);
  }
  CodeBlob* const large = allocate_code(CodeKind::kCompiled, 200 * kPiece, "test");
  ASSERT_NE(large, nullptr);
  free_code(*large);
}

}  // namespace
}  // namespace bromo
