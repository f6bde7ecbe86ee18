#include "heap/regional_generation.h"

#include <algorithm>

#include "heap/verify.h"

namespace bromo::gc {
namespace {

// Watching costs a scan of the cards that point to the object in every young collection.
constexpr uint8_t kWatches = 16;

}  // namespace

RegionalGeneration::RegionalGeneration(WordRange reserved, size_t region_bytes)
    : SweptGeneration(reserved),
      region_words_(words_in(region_bytes)),
      regions_(reserved.size() / region_words_) {}

void RegionalGeneration::set_capacity(size_t bytes) {
  max_regions_ = bytes / region_bytes();
  release_beyond(capacity_bytes());
}

void RegionalGeneration::release_beyond(size_t bytes) {
  const std::lock_guard lock(mutex_);
  size_t resident = footprint_bytes();
  for (Index index = first_free_; index < end_index(); ++index) {
    Region& region = regions_[index];
    if (region.kind != Kind::kFree || !region.is_resident) continue;
    resident += region_bytes();
    if (resident <= bytes) continue;
    release_pages(range_of(index));
    region.is_resident = false;
  }
}

size_t RegionalGeneration::count(Kind kind) {
  const std::lock_guard lock(mutex_);
  return static_cast<size_t>(std::count_if(regions_.begin(), regions_.begin() + end_index(),
                                           [&](const Region& region) { return region.kind == kind; }));
}

RegionalGeneration::Index RegionalGeneration::find_free_run(Index length) {
  if (regions_in_use_ + length > max_regions_) return kNone;
  while (first_free_ < regions_.size() && regions_[first_free_].kind != Kind::kFree) ++first_free_;
  Index run = 0;
  for (Index index = first_free_; index < regions_.size(); ++index) {
    run = regions_[index].kind == Kind::kFree ? run + 1 : 0;
    if (run == length) return index + 1 - length;
  }
  return kNone;
}

void RegionalGeneration::claim(Index first, Index length, Kind kind) {
  for (Index index = first; index < first + length; ++index) {
    regions_[index] = {
        .kind = index == first ? kind : Kind::kHumongousRest, .is_resident = true, .cards = {}};
  }
  regions_in_use_ += length;
  space().set_top(std::max(space().used().end, range_of(first + length - 1).end));
}

// A humongous object's first region takes the rest with it.
void RegionalGeneration::free_region(Index index) {
  first_free_ = std::min(first_free_, index);
  do {
    const WordRange range = range_of(index);
    starts().bits().clear_range(range);
    fill_cards(range, 0);
    poison(range);
    zones_.assign(range, Role::kIgnored);
    regions_[index] = {.is_resident = true, .cards = {}};
    --regions_in_use_;
  } while (++index < regions_.size() && regions_[index].kind == Kind::kHumongousRest);
}

void RegionalGeneration::set_open_region(WordRange unused) {
  open_region_ = unused;
  unused_in_open_region_.store(unused.size(), std::memory_order_relaxed);
}

WordRange RegionalGeneration::take_buffer(Word minimum, Word preferred) {
  const std::lock_guard lock(mutex_);
  if (is_humongous(minimum)) {
    const Index first = find_free_run(regions_for(minimum));
    if (first == kNone) return {};
    claim(first, regions_for(minimum), Kind::kHumongous);
    regions_[first].watches_left = kWatches;
    watched_.push_back(first);
    zones_.assign(range_of(first), Role::kWatched);
    return {range_of(first).begin, range_of(first).begin + minimum};
  }
  if (open_region_.size() < minimum) {
    const Index index = find_free_run(1);
    if (index == kNone) return {};
    claim(index, 1, Kind::kOld);
    open_region_ = range_of(index);
  }
  const Word begin = open_region_.begin;
  const Word end = std::min(align_up(begin + std::max(minimum, preferred), kCardWords), open_region_.end);
  set_open_region({end, open_region_.end});
  return {begin, end};
}

void RegionalGeneration::retire_buffer(WordRange buffer, Word top) {
  const std::lock_guard lock(mutex_);
  if (buffer.end == open_region_.begin && index_of(buffer.begin) == index_of(open_region_.end - 1)) {
    set_open_region({align_up(top, kCardWords), open_region_.end});
  }
}

bool RegionalGeneration::can_allocate(Word words) {
  const std::lock_guard lock(mutex_);
  return (!is_humongous(words) && words <= open_region_.size()) || find_free_run(regions_for(words)) != kNone;
}

Word RegionalGeneration::place(Word next, Word source, Word words) {
  const bool humongous =
      space().used().contains(source) && regions_[index_of(source)].kind == Kind::kHumongous;
  const Word placed_end = range_of(static_cast<Index>(placed_.size())).begin;
  if (!humongous && !placed_.empty() && placed_.back() == Kind::kOld && next + words <= placed_end)
    return next;
  placed_.push_back(humongous ? Kind::kHumongous : Kind::kOld);
  placed_.insert(placed_.end(), regions_for(words) - 1, Kind::kHumongousRest);
  return placed_end;
}

void RegionalGeneration::compacted(Word top) {
  const WordRange placed{kHeapStart, range_of(static_cast<Index>(placed_.size())).begin};
  space().set_top(std::max(space().used().end, placed.end));
  for (Index index = 0; index < end_index(); ++index) {
    const Kind kind = index < placed_.size() ? placed_[index] : Kind::kFree;
    regions_[index] = {
        .kind = kind, .is_resident = kind != Kind::kFree || regions_[index].is_resident, .cards = {}};
  }
  regions_in_use_ = placed_.size();
  first_free_ = static_cast<Index>(placed_.size());
  const bool ends_in_old_region = !placed_.empty() && placed_.back() == Kind::kOld;
  set_open_region(ends_in_old_region ? WordRange{align_up(top, kCardWords), placed.end} : WordRange{});
  zones_.assign(space().used(), Role::kIgnored);
  watched_.clear();
  placed_.clear();
}

Word RegionalGeneration::top_of(Index index) const {
  const WordRange range = range_of(index);
  if (regions_[index].kind == Kind::kFree) return range.begin;
  return range.end == open_region_.end ? open_region_.begin : range.end;
}

const MarkStartTops& RegionalGeneration::record_tops() {
  for (Index index = 0; index < end_index(); ++index) tops_.set(range_of(index), top_of(index));
  return tops_;
}

WordRange RegionalGeneration::begin_sweep() {
  for (Index index = 0; index < end_index(); ++index) {
    Region& region = regions_[index];
    region.awaits_sweep = region.kind == Kind::kOld || region.kind == Kind::kHumongous;
    region.live_words = region.awaits_sweep ? top_of(index) - tops_.below(range_of(index)).end : 0;
  }
  set_open_region({});
  return space().used();
}

// `part` lies within one region.
void RegionalGeneration::sweep(WordRange part, const Bitmap& live) {
  const Index index = index_of(part.begin);
  const std::lock_guard lock(mutex_);
  Region& region = regions_[index];
  if (!region.awaits_sweep) return;
  const WordRange traced = tops_.below(part);
  starts().keep_only(traced, live);
  region.live_words += live.count(traced);
  if (part.end != range_of(index).end) return;
  region.awaits_sweep = false;
  if (region.live_words != 0) return;
  std::erase(watched_, index);
  free_region(index);
}

std::vector<RegionalGeneration::Index> RegionalGeneration::sparse_regions(double max_live_share) {
  const auto max_live_words = static_cast<Word>(max_live_share * static_cast<double>(region_words_));
  const std::lock_guard lock(mutex_);
  std::vector<Index> sparse;
  for (Index index = 0; index < end_index(); ++index) {
    const Region& region = regions_[index];
    if (region.kind == Kind::kOld && region.live_words != 0 && region.live_words <= max_live_words) {
      sparse.push_back(index);
    }
  }
  std::sort(sparse.begin(), sparse.end(),
            [&](Index a, Index b) { return regions_[a].live_words < regions_[b].live_words; });
  return sparse;
}

void RegionalGeneration::stop_remembering(Index index) {
  zones_.assign(range_of(index), Role::kIgnored);
  regions_[index].cards = {};
  regions_[index].distinct_cards = 0;
}

void RegionalGeneration::remember(std::span<const RememberedSlot> slots) {
  constexpr size_t kSlack = 8192;
  for (const RememberedSlot slot : slots) {
    const Index target = index_of(slot.target_zone * Zones::kWords);
    if (target == index_of(slot.card * kCardWords)) continue;
    Region& region = regions_[target];
    std::vector<uint32_t>& cards = region.cards;
    if (!cards.empty() && cards.back() == slot.card) continue;
    cards.push_back(slot.card);
    if (cards.size() < 4 * region.distinct_cards + kSlack) continue;
    std::sort(cards.begin(), cards.end());
    cards.erase(std::unique(cards.begin(), cards.end()), cards.end());
    region.distinct_cards = cards.size();
  }
}

void RegionalGeneration::remember_slots_in(WordRange range) {
  const WordRange home = range_of(index_of(range.begin));
  starts().for_each_object(range, [&](Ref object) {
    __builtin_prefetch(object.address() + 512);
    // An object that has no header yet has dirty cards.
    if (lock_word(object).load(std::memory_order_acquire) == 0) return;
    for_each_carded_slot(object, range, [&](const Ref* slot) {
      const Word target = load_slot(slot).bits();
      if (home.contains(target) || zones_.role(target) != Role::kRemembered) return;
      const RememberedSlot remembered = RememberedSlot::of(position_of(slot), target);
      remember({&remembered, 1});
    });
  });
}

void RegionalGeneration::condemn(std::span<const Index> condemned) {
  for (const Index index : condemned) {
    for (const uint32_t card : regions_[index].cards) *card_at(card * kCardWords) = kDirtyCard;
  }
  // With no object starts, nothing in these regions is scanned unless it is reached.
  for (const Index index : condemned) {
    zones_.assign(range_of(index), Role::kCondemned);
    starts().bits().clear_range(range_of(index));
    fill_cards(range_of(index), 0);
  }
}

void RegionalGeneration::review_watched() {
  std::erase_if(watched_, [&](Index index) {
    const bool is_primitive = class_of(ref_at(range_of(index).begin)).kind == ObjectKind::kPrimitiveArray;
    zones_.take_reached(range_of(index).begin);
    if (is_primitive && regions_[index].watches_left-- > 0) return false;
    zones_.assign(range_of(index), Role::kIgnored);
    return true;
  });
}

void RegionalGeneration::free_evacuated(std::span<const Index> condemned, bool watched_too) {
  for (const Index index : condemned) free_region(index);
  if (!watched_too) return;
  std::erase_if(watched_, [&](Index index) {
    if (zones_.take_reached(range_of(index).begin)) return false;
    free_region(index);
    return true;
  });
}

}  // namespace bromo::gc
