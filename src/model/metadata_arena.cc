#include "model/metadata_arena.h"

#include <sys/mman.h>

#include <algorithm>

#include "model/metadata_chunks.h"
#include "model/root_table.h"

namespace bromo {
namespace {

constexpr size_t kClassAlignment = 64;
// Chunks double, so that a loader with one class wastes little and one with many seldom asks.
constexpr size_t kLargestChunk = 64 * kKiB;

}  // namespace

MetadataArena::~MetadataArena() {
  for (const std::span<std::byte> chunk : chunks_) give_back_chunk(chunk);
  for (Ref* root : roots_) free_root(root);
}

void* MetadataArena::bump(Cursor& cursor, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > static_cast<size_t>(cursor.end - cursor.next) || cursor.next == nullptr) {
    cursor.chunk_size = std::clamp(cursor.chunk_size * 2, kSmallestChunk, kLargestChunk);
    const std::span<std::byte> chunk =
        take_chunk(&cursor == &classes_ ? ChunkRegion::kClasses : ChunkRegion::kMetadata,
                   std::max(bytes, cursor.chunk_size), unloadable_);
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

}  // namespace bromo
