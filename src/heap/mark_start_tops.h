#pragma once

#include <algorithm>

#include "heap/memory.h"

namespace bromo::gc {

// How far each region was filled when marking began: its top at mark start. An object above that is newer
// than the snapshot, so it is live without a mark. Young and immortal objects are never below one.
class MarkStartTops {
 public:
  void set(WordRange region, Word top) {
    for (Word at = region.begin; at < region.end; at += kStepWords) tops_[at / kStepWords] = top;
  }

  bool is_below(Ref object) const { return object.bits() < tops_[object.bits() / kStepWords]; }
  // What lies below the top, of a part of one region.
  WordRange below(WordRange part) const {
    return {part.begin, std::clamp(tops_[part.begin / kStepWords], part.begin, part.end)};
  }

 private:
  static constexpr Word kStepWords = words_in(kMiB);  // The smallest region.

  SideTable<Word> tops_{(size_t{1} << 32) / kStepWords};
};

}  // namespace bromo::gc
