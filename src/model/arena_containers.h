#pragma once

#include <vector>

#include "model/metadata_arena.h"

namespace bromo {

// Lets a standard container be metadata. Nothing is freed before the arena is; since containers grow
// geometrically, that at most doubles what they take.
template <typename T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator(MetadataArena& owner) : arena(&owner) {}
  template <typename U>
  ArenaAllocator(const ArenaAllocator<U>& other) : arena(other.arena) {}

  T* allocate(size_t count) { return arena->make_array<T>(count).data(); }
  void deallocate(T* /*memory*/, size_t /*count*/) {}
  bool operator==(const ArenaAllocator&) const = default;

  MetadataArena* arena;
};

template <typename T>
using ArenaVector = std::vector<T, ArenaAllocator<T>>;

}  // namespace bromo
