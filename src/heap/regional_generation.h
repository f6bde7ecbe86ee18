#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "heap/mark_start_tops.h"
#include "heap/old_generation.h"
#include "heap/zones.h"

namespace bromo::gc {

// G1's old generation: equal regions that are freed one at a time. No object crosses a region's boundary,
// except that one of half a region or more is humongous, and has a run of regions to itself.
class RegionalGeneration final : public SweptGeneration {
 public:
  using Index = uint32_t;

  enum class Kind : uint8_t { kFree, kOld, kHumongous, kHumongousRest };

  struct Region {
    Kind kind = Kind::kFree;
    bool is_resident = false;
    bool awaits_sweep = false;
    uint8_t watches_left = 0;  // Young collections that may still free this humongous object.
    Word live_words = 0;       // As the last marking found, or took for granted.
    // The remembered set: cards elsewhere that may point here. Only candidates for evacuation have one.
    std::vector<uint32_t> cards;
    size_t distinct_cards = 0;
  };

  RegionalGeneration(WordRange reserved, size_t region_bytes);

  size_t used_bytes() const override { return footprint_bytes() - bytes_in(unused_in_open_region_); }
  size_t footprint_bytes() const override { return regions_in_use_ * region_bytes(); }
  size_t capacity_bytes() const override { return max_regions_ * region_bytes(); }
  void set_capacity(size_t bytes) override;
  void release_beyond(size_t bytes) override;
  WordRange take_buffer(Word minimum, Word preferred) override;
  void retire_buffer(WordRange buffer, Word top) override;
  bool can_allocate(Word words) override;
  size_t footprint_of(Word words) const override { return align_up(bytes_in(words), region_bytes()); }

  Word place(Word next, Word source, Word words) override;
  bool keeps_dense_prefix() const override { return false; }
  void compacted(Word top) override;

  // In the pause that starts marking.
  const MarkStartTops& record_tops();
  WordRange begin_sweep() override;
  void sweep(WordRange part, const Bitmap& live) override;
  void end_sweep() override {}

  size_t region_bytes() const { return bytes_in(region_words_); }
  WordRange range_of(Index index) const {
    return {kHeapStart + index * region_words_, kHeapStart + (index + 1) * region_words_};
  }
  const Region& region(Index index) const { return regions_[index]; }
  size_t count(Kind kind);
  Zones& zones() { return zones_; }

  // The old regions that the last sweep found partly empty, emptiest first.
  std::vector<Index> sparse_regions(double max_live_share);
  // From now on evacuations keep the region's remembered set up to date.
  void start_remembering(Index index) { zones_.assign(range_of(index), Role::kRemembered); }
  void stop_remembering(Index index);
  void remember(std::span<const RememberedSlot> slots);
  // Adds the slots in `range` to the remembered sets. The program may be running.
  void remember_slots_in(WordRange range);

  // Before an evacuation: condemns the regions, and dirties the cards that they remember.
  void condemn(std::span<const Index> condemned);
  // After one. `watched_too`: also frees the watched humongous objects that it did not reach.
  void free_evacuated(std::span<const Index> condemned, bool watched_too);
  // Before an evacuation: stops watching what holds references, as those may keep it alive themselves.
  void review_watched();

 private:
  static constexpr Index kNone = UINT32_MAX;

  Index index_of(Word position) const { return static_cast<Index>((position - kHeapStart) / region_words_); }
  Index regions_for(Word words) const {
    return static_cast<Index>((words + region_words_ - 1) / region_words_);
  }
  bool is_humongous(Word words) const { return words >= region_words_ / 2; }
  Index end_index() const { return index_of(space().used().end); }
  // Where the objects of a region end, at the most.
  Word top_of(Index index) const;
  Index find_free_run(Index length);
  void claim(Index first, Index length, Kind kind);
  void free_region(Index index);
  void set_open_region(WordRange unused);

  const Word region_words_;
  std::mutex mutex_;
  std::vector<Region> regions_;
  Index first_free_ = 0;  // No free region is below it.
  std::atomic<size_t> regions_in_use_ = 0;
  size_t max_regions_ = 0;
  WordRange open_region_;  // What is left of the region that buffers come from.
  std::atomic<Word> unused_in_open_region_ = 0;
  std::vector<Index> watched_;
  std::vector<Kind> placed_;  // The layout that a compaction is planning.
  Zones zones_;
  MarkStartTops tops_;
};

}  // namespace bromo::gc
