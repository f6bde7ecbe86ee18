#include "heap/cards.h"

namespace bromo::gc {

void ObjectStarts::record_large(WordRange object) {
  for (Word at = align_up(object.begin, kLargeWords); at < object.end; at += kLargeWords) {
    large_[at / kLargeWords] = ref_at(object.begin);
  }
}

Ref ObjectStarts::object_reaching(Word position) const {
  if (bits_.test(position)) return {};
  Word start = large_[position / kLargeWords].bits();
  for (Word card = position - kCardWords; card >= position - kLargeWords; card -= kCardWords) {
    if (const uint64_t starts = bits_.cell(card)) {
      start = card + static_cast<Word>(std::bit_width(starts)) - 1;
      break;
    }
  }
  return bits_.test(start) && extent_of(ref_at(start)).contains(position) ? ref_at(start) : Ref();
}

}  // namespace bromo::gc
