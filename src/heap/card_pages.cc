#include "heap/card_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "heap/cards.h"

namespace bromo::gc {
namespace {

constexpr Word kWordsPerPage = kPageSize * kCardWords;
static_assert(kHeapStart % kWordsPerPage == 0);

// A page that is given back costs two faults if it is soon dirtied again.
constexpr uint8_t kStreakBeforeRelease = 3;
constexpr uint8_t kReleased = kStreakBeforeRelease + 1;
// Spreads the cost of giving pages back over several pauses.
constexpr size_t kMostReleasedAtOnce = 128;
// So few pages are read in no time wherever they are.
constexpr size_t kFewPages = 16;

}  // namespace

std::vector<WordRange> CardPages::dirty_stripes(WordRange range, Word stripe_words) {
  const size_t whole_pages = range.size() / kWordsPerPage;
  clean_streaks_.resize(whole_pages);
  std::vector<WordRange> stripes;
  const auto add_stripes = [&](WordRange part) {
    for (Word at = part.begin; at < part.end; at += stripe_words) {
      stripes.push_back({at, std::min(at + stripe_words, part.end)});
    }
  };

  size_t releases_left = whole_pages > kFewPages ? kMostReleasedAtOnce : 0;
  WordRange idle;
  const auto release_idle = [&] {
    if (!idle.empty()) madvise(card_at(idle.begin), idle.size() / kCardWords, MADV_DONTNEED);
  };
  Word begin = range.begin;
  for (uint8_t& streak : clean_streaks_) {
    const WordRange page{begin, begin + kWordsPerPage};
    begin = page.end;
    if (std::memchr(card_at(page.begin), kDirtyCard, kPageSize) != nullptr) {
      streak = 0;
      add_stripes(page);
    } else if (streak < kStreakBeforeRelease) {
      ++streak;
    } else if (streak != kReleased && releases_left != 0) {
      streak = kReleased;
      --releases_left;
      if (idle.end != page.begin) {
        release_idle();
        idle.begin = page.begin;
      }
      idle.end = page.end;
    }
  }
  release_idle();
  add_stripes({begin, range.end});
  return stripes;
}

}  // namespace bromo::gc
