#include "model/metadata_chunks.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "model/free_runs.h"
#include "model/image_state.h"
#include "model/metadata_arena.h"
#include "support/immortal.h"

namespace bromo {
namespace {

constexpr size_t kMetadataMargin = 64 * kMiB;
constexpr size_t kClassMargin = 8 * kMiB;

// The first page is skipped, so that offset 0 can mean "none".
BROMO_IMAGE_STATE size_t metadata_carved = kPageSize;
BROMO_IMAGE_STATE size_t classes_carved = kPageSize;

std::atomic<size_t> unloadable_bytes = 0;

// A chunk is a run of pages, or one of the equal pieces of a page.
class ChunkSource {
 public:
  ChunkSource(Region region, size_t& carved)
      : region_(region), capacity_(region.size - carved), carved_(carved) {}

  std::span<std::byte> take(size_t bytes) {
    const size_t size = bytes <= kPageSize ? std::bit_ceil(bytes) : align_up(bytes, kPageSize);
    const std::lock_guard lock(mutex_);
    committed_ += size;
    if (size >= kPageSize) return {take_pages(size), size};
    std::set<std::byte*>& pieces = free_pieces_[size];
    if (pieces.empty()) {
      std::byte* const page = take_pages(kPageSize);
      for (size_t offset = 0; offset < kPageSize; offset += size) pieces.insert(page + offset);
    }
    return {pieces.extract(pieces.begin()).value(), size};
  }

  void give_back(std::span<std::byte> chunk) {
    const std::lock_guard lock(mutex_);
    committed_ -= chunk.size();
    if (chunk.size() >= kPageSize) return give_back_pages(chunk.data(), chunk.size());
    std::memset(chunk.data(), 0, chunk.size());
    std::set<std::byte*>& pieces = free_pieces_[chunk.size()];
    pieces.insert(chunk.data());

    std::byte* const page = region_.begin() + page_number(chunk.data()) * kPageSize;
    const auto first = pieces.lower_bound(page);
    const auto last = pieces.lower_bound(page + kPageSize);
    if (std::cmp_less(std::distance(first, last), kPageSize / chunk.size())) return;
    pieces.erase(first, last);
    give_back_pages(page, kPageSize);
  }

  size_t committed() const { return committed_; }
  bool has_room(size_t bytes) const { return committed_ + bytes <= capacity_; }

 private:
  uint32_t page_number(const std::byte* address) const {
    return static_cast<uint32_t>((address - region_.begin()) / kPageSize);
  }

  std::byte* take_pages(size_t bytes) {
    if (const auto page = free_pages_.take(bytes / kPageSize)) return region_.begin() + *page * kPageSize;
    if (carved_ + bytes > region_.size) fatal("the metadata region is exhausted");
    return region_.begin() + std::exchange(carved_, carved_ + bytes);
  }

  void give_back_pages(std::byte* start, size_t bytes) {
    madvise(start, bytes, MADV_DONTNEED);
    free_pages_.add(page_number(start), bytes / kPageSize);
  }

  const Region region_;
  const size_t capacity_;
  size_t& carved_;
  std::atomic<size_t> committed_ = 0;  // The boot image's share is not counted.
  std::mutex mutex_;
  FreeRuns free_pages_;
  std::map<size_t, std::set<std::byte*>> free_pieces_;  // By their size.
};

struct ChunkSources {
  ChunkSource metadata{kMetadataRegion, metadata_carved};
  ChunkSource classes{kClassRegion, classes_carved};
};

}  // namespace

std::span<std::byte> take_chunk(ChunkRegion region, size_t bytes, bool unloadable) {
  auto& sources = immortal<ChunkSources>();
  const std::span<std::byte> chunk = (region == ChunkRegion::kClasses ? sources.classes : sources.metadata)
                                         .take(std::max(bytes, kSmallestChunk));
  if (unloadable) unloadable_bytes += chunk.size();
  return chunk;
}

void give_back_chunk(std::span<std::byte> chunk) {
  auto& sources = immortal<ChunkSources>();
  unloadable_bytes -= chunk.size();
  (kClassRegion.contains(chunk.data()) ? sources.classes : sources.metadata).give_back(chunk);
}

size_t unloadable_metadata_bytes() { return unloadable_bytes; }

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
