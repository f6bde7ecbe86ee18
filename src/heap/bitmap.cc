#include "heap/bitmap.h"

#include <cstring>

namespace bromo::gc {

void Bitmap::set_range(WordRange range) { fill(range, true); }
void Bitmap::clear_range(WordRange range) { fill(range, false); }

void Bitmap::fill(WordRange range, bool value) {
  if (range.begin >= range.end) return;
  const auto fill_part = [&](Word position, uint64_t bits) {
    const std::atomic_ref shared(cell(position));
    value ? shared.fetch_or(bits) : shared.fetch_and(~bits);
  };
  const Word first = range.begin / kCellWords;
  const Word last = range.end / kCellWords;
  if (first == last) return fill_part(range.begin, bits_below(range.end) & ~bits_below(range.begin));
  fill_part(range.begin, ~bits_below(range.begin));
  if (last > first + 1)
    std::memset(&cells_[first + 1], value ? 0xff : 0, (last - first - 1) * sizeof(uint64_t));
  fill_part(range.end, bits_below(range.end));
}

}  // namespace bromo::gc
