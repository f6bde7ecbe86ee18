#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/bits.h"
#include "support/result.h"

namespace bromo {

// The address that generated code keeps in its base register. The heap lies above it, all else below.
[[gnu::visibility("hidden")]] extern std::byte* address_base;

// A signed distance from the base.
using Displacement = int32_t;

// A range below the base. It is mapped readable, writable and zero from the start.
struct Region {
  Displacement start;
  size_t size;

  constexpr Region followed_below_by(size_t bytes) const {
    return {static_cast<Displacement>(start - static_cast<int64_t>(bytes)), bytes};
  }
  std::byte* begin() const { return address_base + start; }
  std::byte* end() const { return begin() + size; }
  bool contains(const void* address) const { return address >= begin() && address < end(); }
};

inline constexpr Region kCardRegion = Region{0, 0}.followed_below_by(128 * kMiB);
inline constexpr Region kEntryTableRegion = kCardRegion.followed_below_by(2 * kMiB);
inline constexpr Region kStrongRootRegion = kEntryTableRegion.followed_below_by(126 * kMiB);
inline constexpr Region kWeakRootRegion = kStrongRootRegion.followed_below_by(256 * kMiB);
inline constexpr Region kClassRegion = kWeakRootRegion.followed_below_by(256 * kMiB);
inline constexpr Region kMetadataRegion = kClassRegion.followed_below_by(1278 * kMiB);

// Never mapped, so that touching any field of null faults. It therefore bounds the size of an instance.
inline constexpr size_t kNullGuardSize = 2 * kMiB;
inline constexpr size_t kMaxHeapReservation = 32 * kGiB - kNullGuardSize;

// Sets the base. The heap gets `heap_bytes` of inaccessible address space at heap_start() to commit itself.
Result<void, std::string> reserve_address_space(size_t heap_bytes);

inline std::byte* heap_start() { return address_base + kNullGuardSize; }

inline Displacement displacement_of(const void* address) {
  return static_cast<Displacement>(static_cast<const std::byte*>(address) - address_base);
}

template <typename T>
T* at_displacement(Displacement displacement) {
  return reinterpret_cast<T*>(address_base + displacement);
}

}  // namespace bromo
