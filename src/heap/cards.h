#pragma once

// The card table, and the index of object starts that makes a card scannable.

#include <algorithm>
#include <cstring>

#include "heap/access.h"
#include "heap/bitmap.h"
#include "heap/object_scan.h"

namespace bromo::gc {

inline constexpr Word kCardWords = words_in(size_t{1} << kCardShift);
static_assert(kCardWords == Bitmap::kCellWords);

inline uint8_t* card_at(Word position) {
  return reinterpret_cast<uint8_t*>(kCardRegion.begin()) + position / kCardWords;
}
inline Word position_of(const void* address) {
  return words_in(static_cast<size_t>(static_cast<const std::byte*>(address) - address_base));
}
inline void dirty_card(const void* slot) {
  std::atomic_ref(*card_at(position_of(slot))).store(kDirtyCard, std::memory_order_release);
}
inline void fill_cards(WordRange range, uint8_t value) {
  if (range.empty()) return;
  std::memset(card_at(range.begin), value,
              static_cast<size_t>(card_at(range.end - 1) - card_at(range.begin)) + 1);
}

// Calls `visit` with each run of dirty cards in the card-aligned `range`. `cards` has the first one's byte.
template <typename Visit>
void for_each_dirty_run(const uint8_t* cards, WordRange range, Visit&& visit) {
  const uint8_t* const end = cards + range.size() / kCardWords;
  for (const uint8_t* run = cards; run < end;) {
    run = static_cast<const uint8_t*>(std::memchr(run, kDirtyCard, static_cast<size_t>(end - run)));
    if (run == nullptr) return;
    const uint8_t* run_end = run + 1;
    while (run_end < end && *run_end == kDirtyCard) ++run_end;
    visit(WordRange{range.begin + static_cast<Word>(run - cards) * kCardWords,
                    range.begin + static_cast<Word>(run_end - cards) * kCardWords});
    run = run_end;
  }
}

// Has a bit for the first word of each old object. So old space needs no filler objects, and forgetting a
// dead object is clearing its bit.
class ObjectStarts {
 public:
  // Objects this large are also recorded in a coarse table, which bounds the search for a start.
  static constexpr Word kLargeWords = 16 * kCardWords;

  explicit ObjectStarts(Word end) : bits_(end), large_(end / kLargeWords + 1) {}

  Bitmap& bits() { return bits_; }
  const Bitmap& bits() const { return bits_; }

  template <bool kShared>
  void record(Word start, Word words) {
    if (words >= kLargeWords) [[unlikely]] {
      record_large({start, start + words});
    }
    bits_.merge<kShared>(start, Bitmap::bit(start));
  }
  void record_large(WordRange object);
  // Forgets the unmarked objects in a card-aligned range.
  void keep_only(WordRange range, const Bitmap& live) {
    for (Word card = range.begin; card < range.end; card += kCardWords) bits_.cell(card) &= live.cell(card);
  }

  // The object that starts before the card at `position` and reaches into it, or null.
  Ref object_reaching(Word position) const;

  // Calls `visit` with each object that overlaps the card-aligned `range`.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_object(WordRange range, Visit&& visit) const {
    if (const Ref first = object_reaching(range.begin)) visit(first);
    for (Word card = range.begin; card < range.end; card += kCardWords) {
      for (uint64_t starts = bits_.cell(card); starts != 0; starts &= starts - 1) {
        visit(ref_at(card + static_cast<Word>(std::countr_zero(starts))));
      }
    }
  }

 private:
  Bitmap bits_;
  SideTable<Ref> large_;  // May be stale.
};

// Visits the slots of `object` for which dirty cards over `range` may stand: all of an instance's, since a
// store may dirty the card of its header, but only the covered elements of an array.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_carded_slot(Ref object, WordRange range, Visit&& visit) {
  const Class& type = class_of(object);
  if (type.kind == ObjectKind::kReferenceArray) {
    for (Ref& element : elements_within(object, range)) visit(&element);
  } else {
    for_each_slot(object, type, visit);
  }
}

}  // namespace bromo::gc
