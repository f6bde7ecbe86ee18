#pragma once

#include "heap/cards.h"
#include "heap/space.h"

namespace bromo::gc {

// An old generation that only compaction frees, so it allocates by bumping a pointer. CMS adds free lists.
class OldGeneration {
 public:
  explicit OldGeneration(WordRange reserved) : space_(reserved), starts_(reserved.end) {}
  virtual ~OldGeneration() = default;

  Space& space() { return space_; }
  ObjectStarts& starts() { return starts_; }

  virtual size_t used_bytes() const { return space_.used_bytes(); }
  size_t free_bytes() const { return space_.capacity_bytes() - used_bytes(); }

  // Thread-safe. Room for objects, of at least `minimum` words; empty if there is none.
  virtual WordRange take_buffer(Word minimum, Word preferred) {
    return space_.take(minimum, preferred, kCardWords);
  }
  // Thread-safe. Objects now fill a buffer up to `top`.
  virtual void retire_buffer(WordRange buffer, Word top) { space_.give_back({top, buffer.end}); }
  // Whether a buffer may share a card with other buffers and objects.
  virtual bool has_scattered_buffers() const { return false; }

  // A young collection is about to clean these cards.
  virtual void cleaning_cards(WordRange /*run*/) {}
  // Every object now lies below `top`.
  virtual void compacted(Word top) { space_.set_top(top); }

 private:
  Space space_;
  ObjectStarts starts_;
};

}  // namespace bromo::gc
