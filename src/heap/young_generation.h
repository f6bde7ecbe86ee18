#pragma once

#include <array>
#include <utility>

#include "heap/space.h"

namespace bromo::gc {

struct YoungSizes {
  size_t eden;
  size_t survivor;

  size_t total() const { return eden + 2 * survivor; }
};

// Eden between two survivor spaces, all above the old generation. So one comparison tells whether an object
// is young, and one whether it is being evacuated, whichever survivor space is in use.
class YoungGeneration {
 public:
  YoungGeneration(Word begin, YoungSizes reserved)
      : low_({begin, begin + words_in(reserved.survivor)}),
        eden_({low_.reserved().end, low_.reserved().end + words_in(reserved.eden)}),
        high_({eden_.reserved().end, begin + words_in(reserved.total())}) {}

  Space& eden() { return eden_; }
  Space& from() { return *from_; }
  Space& to() { return *to_; }

  WordRange reserved() const { return {low_.reserved().begin, high_.reserved().end}; }
  WordRange eden_and_from() const {
    return from_ == &low_ ? WordRange{low_.reserved().begin, eden_.reserved().end}
                          : WordRange{eden_.reserved().begin, high_.reserved().end};
  }
  // In address order.
  std::array<Space*, 3> spaces() { return {&low_, &eden_, &high_}; }

  size_t used_bytes() const { return low_.used_bytes() + eden_.used_bytes() + high_.used_bytes(); }
  size_t capacity_bytes() const {
    return low_.capacity_bytes() + eden_.capacity_bytes() + high_.capacity_bytes();
  }

  // After a successful evacuation.
  void flip() {
    eden_.clear();
    from_->clear();
    std::swap(from_, to_);
  }
  void resize(YoungSizes sizes) {
    eden_.set_capacity(sizes.eden);
    low_.set_capacity(sizes.survivor);
    high_.set_capacity(sizes.survivor);
  }

 private:
  Space low_;
  Space eden_;
  Space high_;
  Space* from_ = &low_;
  Space* to_ = &high_;
};

}  // namespace bromo::gc
