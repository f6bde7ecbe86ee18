#include "heap/space.h"

#include <algorithm>
#include <cstring>

namespace bromo::gc {

Space::Space(WordRange reserved)
    : reserved_(reserved), limit_(reserved.begin), stale_end_(reserved.begin), top_(reserved.begin) {
  open_pages(reserved);
}

WordRange Space::take(Word minimum, Word preferred, Word alignment) {
  Word begin = top_.load(std::memory_order_relaxed);
  Word end = 0;
  do {
    if (begin + minimum > limit_) return {};
    end = std::min(align_up(begin + std::max(minimum, preferred), alignment), limit_);
  } while (!top_.compare_exchange_weak(begin, end, std::memory_order_relaxed));
  return {begin, end};
}

bool Space::give_back(WordRange unused) {
  // A copy may have spilled into it.
  Word stale_end = stale_end_.load(std::memory_order_relaxed);
  while (stale_end < unused.end && !stale_end_.compare_exchange_weak(stale_end, unused.end)) {
  }
  return top_.compare_exchange_strong(unused.end, unused.begin, std::memory_order_relaxed);
}

void Space::zero(WordRange taken) const {
  const Word end = std::min(taken.end, stale_end_.load(std::memory_order_relaxed));
  if (taken.begin < end) std::memset(address_at(taken.begin), 0, bytes_in(end - taken.begin));
}

void Space::set_top(Word top) {
  stale_end_ = std::max({stale_end_.load(), top_.load(), top});
  top_ = top;
  limit_ = std::max(limit_, top);
}

void Space::set_capacity(size_t bytes) {
  limit_ = std::clamp(reserved_.begin + words_in(bytes), top_.load(), reserved_.end);
  release_beyond(capacity_bytes());
}

void Space::release_beyond(size_t bytes) {
  // Whole huge pages only, since splitting one frees nothing at once.
  constexpr Word kUnit = words_in(kHugePageSize);
  const Word kept_end = align_up(std::max(reserved_.begin + words_in(bytes), top_.load()), kUnit);
  if (kept_end >= stale_end_) return;
  release_pages({kept_end, align_up(stale_end_.load(), kUnit)});
  stale_end_ = kept_end;
}

void Space::touch() { touch_pages({used().end, limit_}); }

}  // namespace bromo::gc
