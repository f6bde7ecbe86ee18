#pragma once

// The two metadata regions, in the chunks that arenas ask for. Thread-safe.

#include <cstddef>
#include <span>

namespace bromo {

enum class ChunkRegion : bool { kMetadata, kClasses };

inline constexpr size_t kSmallestChunk = 512;

// Zeroed, of at least `bytes`, and aligned to its size or to a page.
std::span<std::byte> take_chunk(ChunkRegion region, size_t bytes, bool unloadable);
// Every page that this leaves unused goes back to the system.
void give_back_chunk(std::span<std::byte> chunk);

// The part of metadata_committed() that a collection might free.
size_t unloadable_metadata_bytes();

}  // namespace bromo
