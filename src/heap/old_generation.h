#pragma once

#include <algorithm>

#include "heap/card_pages.h"
#include "heap/cards.h"
#include "heap/space.h"

namespace bromo::gc {

// An old generation that only compaction frees, so it allocates by bumping a pointer. CMS adds free lists to
// it, and G1 divides it into regions.
class OldGeneration {
 public:
  explicit OldGeneration(WordRange reserved) : space_(reserved), starts_(reserved.end) {}
  virtual ~OldGeneration() = default;

  // Its top is above every object.
  Space& space() { return space_; }
  const Space& space() const { return space_; }
  ObjectStarts& starts() { return starts_; }
  CardPages& card_pages() { return card_pages_; }

  virtual size_t used_bytes() const { return space_.used_bytes(); }
  // What it takes of the maximum heap, holes included.
  virtual size_t footprint_bytes() const { return space_.used_bytes(); }
  virtual size_t capacity_bytes() const { return space_.capacity_bytes(); }
  virtual void set_capacity(size_t bytes) { space_.set_capacity(align_down(bytes, bytes_in(kCardWords))); }
  size_t free_bytes() const { return capacity_bytes() - std::min(capacity_bytes(), used_bytes()); }
  // Gives memory back to the system, but for this much and what is in use.
  virtual void release_beyond(size_t bytes) { space_.release_beyond(bytes); }

  // Thread-safe. Room for objects, of at least `minimum` words; empty if there is none.
  virtual WordRange take_buffer(Word minimum, Word preferred) {
    return space_.take(minimum, preferred, kCardWords);
  }
  // Thread-safe. Objects now fill a buffer up to `top`.
  virtual void retire_buffer(WordRange buffer, Word top) { space_.give_back({top, buffer.end}); }
  virtual bool can_allocate(Word words) { return bytes_in(words) <= space_.free_bytes(); }
  // The most that allocating an object can add to the footprint.
  virtual size_t footprint_of(Word words) const { return align_up(bytes_in(words), kPageSize); }
  // Whether a buffer may share a card with other buffers and objects.
  virtual bool has_scattered_buffers() const { return false; }

  // A young collection is about to clean these cards.
  virtual void cleaning_cards(WordRange /*run*/) {}

  // Compaction asks, in address order, where to put `words` of objects that now start at `source`. The answer
  // is not below `next`, where the previous ones will end.
  virtual Word place(Word next, Word /*source*/, Word /*words*/) { return next; }
  // Whether compaction may leave the bottom of the generation alone, without asking where to put it.
  virtual bool keeps_dense_prefix() const { return true; }
  // Every object now lies below `top`.
  virtual void compacted(Word top) { space_.set_top(top); }

 private:
  Space space_;
  ObjectStarts starts_;
  CardPages card_pages_;
};

// An old generation that is marked beside the program, and then swept.
class SweptGeneration : public OldGeneration {
 public:
  using OldGeneration::OldGeneration;

  // In the pause that ends marking. Returns the range to sweep, which ends on a card's boundary.
  virtual WordRange begin_sweep() = 0;
  // Forgets the dead objects in the next part of that range. The program may be allocating.
  virtual void sweep(WordRange part, const Bitmap& live) = 0;
  virtual void end_sweep() = 0;
};

}  // namespace bromo::gc
