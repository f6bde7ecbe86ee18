#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "heap/memory.h"

namespace bromo::gc {

// One bit for each word of the heap. The 64 bits of a cell cover exactly one card.
class Bitmap {
 public:
  static constexpr Word kCellWords = 64;

  explicit Bitmap(Word heap_end) : cells_(heap_end / kCellWords + 1) {}

  static constexpr uint64_t bit(Word position) { return uint64_t{1} << (position % kCellWords); }
  static constexpr uint64_t bits_below(Word position) { return bit(position) - 1; }

  uint64_t& cell(Word position) const { return cells_[position / kCellWords]; }
  bool test(Word position) const { return (cell(position) & bit(position)) != 0; }

  // Sets `bits` in the cell of `position`, and returns what the cell held. kShared: others write it too.
  template <bool kShared>
  uint64_t merge(Word position, uint64_t bits) {
    if constexpr (kShared) return std::atomic_ref(cell(position)).fetch_or(bits, std::memory_order_acq_rel);
    const uint64_t before = cell(position);
    cell(position) = before | bits;
    return before;
  }

  // Safe beside threads that set other bits.
  void set_range(WordRange range);
  void clear_range(WordRange range);

  // Of a range of whole cells.
  Word count(WordRange range) const {
    Word bits = 0;
    for (Word at = range.begin; at < range.end; at += kCellWords)
      bits += static_cast<Word>(std::popcount(cell(at)));
    return bits;
  }

  // The first such position in the range, or its end.
  Word find_set(WordRange range) const { return find(range, 0); }
  Word find_clear(WordRange range) const { return find(range, ~uint64_t{0}); }

 private:
  Word find(WordRange range, uint64_t flip) const {
    if (range.begin >= range.end) return range.end;
    Word base = align_down(range.begin, kCellWords);
    uint64_t bits = (cell(base) ^ flip) & ~bits_below(range.begin);
    while (bits == 0) {
      base += kCellWords;
      if (base >= range.end) return range.end;
      bits = cell(base) ^ flip;
    }
    const Word found = base + static_cast<Word>(std::countr_zero(bits));
    return found < range.end ? found : range.end;
  }
  void fill(WordRange range, bool value);

  SideTable<uint64_t> cells_;
};

}  // namespace bromo::gc
