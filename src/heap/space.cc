#include "heap/space.h"

#include <algorithm>
#include <cstring>

#include "heap/prefault.h"

namespace bromo::gc {

Space::Space(WordRange reserved)
    : reserved_(reserved),
      limit_(reserved.begin),
      stale_end_(reserved.begin),
      expected_end_(reserved.begin),
      top_(reserved.begin) {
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
  const Word touched_end = std::max(stale_end_.load(), expected_end_.load());
  if (kept_end >= touched_end) return;
  release_pages({kept_end, align_up(touched_end, kUnit)});
  stale_end_ = std::min(stale_end_.load(), kept_end);
  expected_end_ = kept_end;
}

void Space::expect_use(size_t bytes) {
  // The page after the top's is left to whoever is about to need it.
  constexpr Word kUnit = words_in(kHugePageSize);
  Word expected = expected_end_.load();
  const Word begin =
      std::max({expected, align_up(stale_end_.load(), kUnit), align_up(used().end, kUnit) + kUnit});
  const Word end = std::min(align_down(reserved_.begin + words_in(bytes), kUnit), reserved_.end);
  if (begin < end && expected_end_.compare_exchange_strong(expected, end)) prefault({begin, end});
}

void Space::touch() { touch_pages({used().end, limit_}); }

}  // namespace bromo::gc
