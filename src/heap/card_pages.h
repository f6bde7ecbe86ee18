#pragma once

#include <cstdint>
#include <vector>

#include "heap/memory.h"

namespace bromo::gc {

// Lets a young collection pass quickly over old data that does not change, at no cost to the card mark. A
// page of the card table that stays clean is given back to the system. All such pages then read from its one
// page of zeros, which stays in the nearest cache, and a store into one gets a fresh page as on first use.
class CardPages {
 public:
  // While the world is stopped. The parts of the card-aligned `range` that may have dirty cards, cut into
  // stripes. `range` starts where the old generation does, and the stripes divide a page.
  std::vector<WordRange> dirty_stripes(WordRange range, Word stripe_words);
  // The cards were cleaned by writing to them, so their pages are in use again.
  void cards_rewritten() { clean_streaks_.clear(); }

 private:
  std::vector<uint8_t> clean_streaks_;  // By page: how many collections in a row have found it clean.
};

}  // namespace bromo::gc
