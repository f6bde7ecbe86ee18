#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "heap/cards.h"

namespace bromo::gc {

// What an evacuation does about a reference into a part of the heap.
enum class Role : uint8_t {
  kIgnored,
  kCondemned,   // Copies the object.
  kSurvivor,    // Keeps the slot's card dirty.
  kWatched,     // The same, and notes that the humongous object there is still in use.
  kRemembered,  // Adds the slot's card to the remembered set of the region there.
};

// The role of each megabyte of the heap, for evacuations that take more than the young generation.
class Zones {
 public:
  static constexpr Word kWords = words_in(kMiB);

  Role role(Word position) const { return roles_[position / kWords]; }
  void assign(WordRange range, Role role) {
    std::fill(roles_.begin() + range.begin / kWords, roles_.begin() + range.end / kWords, role);
  }

  void note_reached(Word position) { reached_[position / kWords].store(true, std::memory_order_relaxed); }
  bool take_reached(Word position) { return reached_[position / kWords].exchange(false); }

 private:
  static constexpr size_t kCount = (size_t{1} << 32) / kWords;

  std::array<Role, kCount> roles_{};
  std::array<std::atomic<bool>, kCount> reached_{};
};

// An old slot that points into a region with a remembered set.
struct RememberedSlot {
  uint32_t card;
  uint32_t target_zone;

  static RememberedSlot of(Word slot, Word target) {
    return {static_cast<uint32_t>(slot / kCardWords), static_cast<uint32_t>(target / Zones::kWords)};
  }
  bool operator==(const RememberedSlot&) const = default;
};

}  // namespace bromo::gc
