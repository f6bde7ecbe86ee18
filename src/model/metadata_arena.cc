#include "model/metadata_arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "model/image_state.h"
#include "model/root_table.h"
#include "support/immortal.h"

namespace bromo {
namespace {

constexpr size_t kClassAlignment = 64;
// Chunks double, so that a loader with one class wastes little and one with many seldom asks.
constexpr size_t kSmallestChunk = 512;
constexpr size_t kLargestChunk = 64 * kKiB;
constexpr size_t kMetadataMargin = 64 * kMiB;
constexpr size_t kClassMargin = 8 * kMiB;

// The first page is skipped, so that offset 0 can mean "none".
BROMO_IMAGE_STATE size_t metadata_carved = kPageSize;
BROMO_IMAGE_STATE size_t classes_carved = kPageSize;

// Hands out zeroed chunks of one region. Freed chunks are reused at the same size.
class ChunkSource {
 public:
  ChunkSource(Region region, size_t& carved)
      : region_(region), capacity_(region.size - carved), carved_(carved) {}

  std::span<std::byte> take(size_t bytes) {
    const size_t size = bytes <= kPageSize ? std::bit_ceil(bytes) : align_up(bytes, kPageSize);
    const std::lock_guard lock(mutex_);
    committed_ += size;
    std::vector<std::byte*>& reusable = free_[size];
    if (reusable.empty()) carve(size, reusable);
    std::byte* chunk = reusable.back();
    reusable.pop_back();
    return {chunk, size};
  }

  void give_back(std::span<std::byte> chunk) {
    if (chunk.size() >= kPageSize) {
      madvise(chunk.data(), chunk.size(), MADV_DONTNEED);
    } else {
      std::memset(chunk.data(), 0, chunk.size());
    }
    const std::lock_guard lock(mutex_);
    committed_ -= chunk.size();
    free_[chunk.size()].push_back(chunk.data());
  }

  size_t committed() const { return committed_; }
  bool has_room(size_t bytes) const { return committed_ + bytes <= capacity_; }

 private:
  // Whole pages at a time, which keeps every chunk of a page or more aligned to one.
  void carve(size_t size, std::vector<std::byte*>& chunks) {
    const size_t run = std::max(size, kPageSize);
    if (carved_ + run > region_.size) fatal("the metadata region is exhausted");
    for (size_t end = run; end > 0; end -= size) chunks.push_back(region_.begin() + carved_ + end - size);
    carved_ += run;
  }

  const Region region_;
  const size_t capacity_;
  size_t& carved_;
  std::atomic<size_t> committed_ = 0;  // The boot image's share is not counted.
  std::mutex mutex_;
  std::unordered_map<size_t, std::vector<std::byte*>> free_;
};

struct ChunkSources {
  ChunkSource metadata{kMetadataRegion, metadata_carved};
  ChunkSource classes{kClassRegion, classes_carved};
};

}  // namespace

MetadataArena::~MetadataArena() {
  auto& sources = immortal<ChunkSources>();
  for (const std::span<std::byte> chunk : chunks_) {
    (kClassRegion.contains(chunk.data()) ? sources.classes : sources.metadata).give_back(chunk);
  }
  for (Ref* root : roots_) free_root(root);
}

void* MetadataArena::bump(Cursor& cursor, size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ += bytes;
  if (bytes > static_cast<size_t>(cursor.end - cursor.next) || cursor.next == nullptr) {
    auto& sources = immortal<ChunkSources>();
    cursor.chunk_size = std::clamp(cursor.chunk_size * 2, kSmallestChunk, kLargestChunk);
    const std::span<std::byte> chunk =
        (&cursor == &classes_ ? sources.classes : sources.metadata).take(std::max(bytes, cursor.chunk_size));
    if (unloadable_) chunks_.push_back(chunk);
    // One call costs less than a fault for each page.
    if (chunk.size() >= kLargestChunk && &cursor != &sparse_)
      madvise(chunk.data(), chunk.size(), MADV_POPULATE_WRITE);
    if (chunk.size() - bytes < static_cast<size_t>(cursor.end - cursor.next)) return chunk.data();
    cursor.next = chunk.data();
    cursor.end = chunk.data() + chunk.size();
  }
  cursor.next += bytes;
  return cursor.next - bytes;
}

void* MetadataArena::allocate_stable(size_t bytes) {
  // Only what is never unloaded can be shared, and a small arena does better with one run of chunks.
  return bump(unloadable_ ? changing_ : stable_, align_up(bytes, 8));
}

void* MetadataArena::allocate(size_t bytes) { return bump(changing_, align_up(bytes, 8)); }

void* MetadataArena::allocate_sparse(size_t bytes) {
  return bump(changing_.chunk_size < kLargestChunk ? changing_ : sparse_, align_up(bytes, 8));
}

void* MetadataArena::allocate_class(size_t bytes) { return bump(classes_, align_up(bytes, kClassAlignment)); }

Ref* MetadataArena::new_root(Ref value) {
  if (!unloadable_) return bromo::new_root(RootStrength::kStrong, value);
  Ref* root = bromo::new_root(RootStrength::kWeak, value);
  const std::lock_guard lock(mutex_);
  roots_.push_back(root);
  return root;
}

std::string_view MetadataArena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate_stable(text.size() + 1));
  text.copy(characters, text.size());
  return {characters, text.size()};
}

std::span<std::byte> used_metadata_region() { return {kMetadataRegion.begin(), metadata_carved}; }

std::span<std::byte> used_class_region() { return {kClassRegion.begin(), classes_carved}; }

size_t metadata_committed() {
  return immortal<ChunkSources>().metadata.committed() + immortal<ChunkSources>().classes.committed();
}

bool metadata_has_room(size_t bytes) {
  const auto& sources = immortal<ChunkSources>();
  return sources.metadata.has_room(bytes + kMetadataMargin) && sources.classes.has_room(kClassMargin);
}

}  // namespace bromo
