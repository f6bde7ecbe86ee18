#include "heap/compactor.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "heap/roots.h"

namespace bromo::gc {
namespace {

constexpr Word kChunkWords = Liveness::kChunkWords;

// The objects that start in one chunk of the heap.
struct Parcel {
  WordRange chunk;
  WordRange objects;     // From the first of them to the end of the last, which may lie beyond the chunk.
  Word live_words = 0;   // Within the chunk, whichever object they belong to.
  Word destination = 0;  // Where those words would start, if all moved with this parcel.
  bool moved = false;
};

// Sets object starts in ascending order, a cell at a time, since a neighbour may share the first and last.
class StartsWriter {
 public:
  explicit StartsWriter(ObjectStarts& starts) : starts_(starts) {}
  ~StartsWriter() { flush(); }

  void record(Word start, Word words) {
    if (start >= card_ + kCardWords) {
      flush();
      card_ = align_down(start, kCardWords);
    }
    bits_ |= Bitmap::bit(start);
    if (words >= ObjectStarts::kLargeWords) starts_.record_large({start, start + words});
  }

 private:
  void flush() {
    if (bits_ != 0) starts_.bits().merge<true>(card_, std::exchange(bits_, 0));
  }

  ObjectStarts& starts_;
  Word card_ = 0;
  uint64_t bits_ = 0;
};

// Maps an object to its new place. Small, so that loops can keep a copy in registers.
struct Forwarding {
  const uint64_t* live_cells;
  uint32_t* card_destinations;
  Word settled_end;  // Nothing below it moves.

  Word operator()(Word position) const {
    const Word card = position / kCardWords;
    return card_destinations[card] +
           static_cast<Word>(std::popcount(live_cells[card] & Bitmap::bits_below(position)));
  }
  void update(Ref* slot) const {
    if (slot->bits() >= settled_end) *slot = ref_at((*this)(slot->bits()));
  }
};

class Compaction {
 public:
  explicit Compaction(const CompactionSetting& setting)
      : setting_(setting),
        live_(setting.liveness.words()),
        card_destinations_(setting.occupied.back().end / kCardWords + 1),
        forwarding_{&live_.cell(0), &card_destinations_[0], 0} {}

  Word run(const WorldStopped& world) {
    divide();
    for_each_parcel([&](Parcel& parcel) { parcel.live_words = live_.count(parcel.chunk); });
    const Word end = plan();
    for_each_parcel([&](Parcel& parcel) { prepare(parcel); });
    for_each_root(world, setting_.host, [&](Ref& slot) { forwarding_.update(&slot); });
    TaskCounter tasks(parcels_.size());
    setting_.workers.run(setting_.worker_count, [&](unsigned /*worker*/) {
      size_t first_unmoved = 0;
      while (const std::optional<size_t> index = tasks.claim()) relocate(*index, first_unmoved);
    });
    for (const WordRange range : setting_.occupied) setting_.liveness.clear(range);
    return end;
  }

 private:
  void for_each_parcel(FunctionRef<void(Parcel&)> visit) {
    constexpr size_t kGroup = 16;
    TaskCounter groups((parcels_.size() + kGroup - 1) / kGroup);
    setting_.workers.run(setting_.worker_count, [&](unsigned /*worker*/) {
      while (const std::optional<size_t> group = groups.claim()) {
        const size_t end = std::min((*group + 1) * kGroup, parcels_.size());
        for (size_t i = *group * kGroup; i < end; ++i) visit(parcels_[i]);
      }
    });
  }

  void divide() {
    for (const WordRange range : setting_.occupied) {
      const auto boundary = [&](Word at) {
        return at >= range.end ? range.end : std::max(at, setting_.liveness.chunk_at(at).overhang_end);
      };
      for (Word at = range.begin; at < range.end; at += kChunkWords) {
        const Word end = std::min(at + kChunkWords, align_up(range.end, kCardWords));
        parcels_.push_back({.chunk = {at, end}, .objects = {boundary(at), boundary(at + kChunkWords)}});
      }
    }
  }

  // Leaves the dense bottom of the old generation in place, and returns the end of the compacted heap.
  Word plan() {
    const WordRange old = setting_.occupied.front();
    Word waste = 0;
    forwarding_.settled_end = old.begin;
    for (const Parcel& parcel : parcels_) {
      const Word garbage = kChunkWords - parcel.live_words;
      waste += garbage;
      if (!setting_.old.keeps_dense_prefix()) break;
      if (parcel.chunk.begin + kChunkWords > old.end || waste > setting_.tolerated_waste) break;
      if (garbage <= kChunkWords / 8) forwarding_.settled_end = parcel.chunk.end;
    }
    Word next = old.begin;
    for (Parcel& parcel : parcels_) {
      if (is_settled(parcel)) {
        next = parcel.objects.end;
      } else if (parcel.objects.begin < parcel.chunk.end) {
        const Word inherited = parcel.objects.begin - parcel.chunk.begin;
        const Word overhang = std::max(parcel.objects.end, parcel.chunk.end) - parcel.chunk.end;
        const Word words = parcel.live_words - inherited + overhang;
        if (words == 0) continue;
        next = setting_.old.place(next, parcel.objects.begin, words);
        parcel.destination = next - inherited;
        next += words;
      }
    }
    return next;
  }

  bool is_settled(const Parcel& parcel) const { return parcel.chunk.begin < forwarding_.settled_end; }

  void prepare(const Parcel& parcel) {
    ObjectStarts& starts = setting_.old.starts();
    if (is_settled(parcel)) return starts.keep_only(parcel.chunk, live_);
    if (setting_.occupied.front().contains(parcel.chunk.begin)) starts.bits().clear_range(parcel.chunk);
    Word next = parcel.destination;
    for (Word card = parcel.chunk.begin; card < parcel.chunk.end; card += kCardWords) {
      card_destinations_[card / kCardWords] = static_cast<uint32_t>(next);
      next += static_cast<Word>(std::popcount(live_.cell(card)));
    }
  }

  template <typename Visit>
  void for_each_live_run(WordRange range, Visit&& visit) const {
    for (Word begin = live_.find_set(range); begin < range.end;) {
      const Word end = live_.find_clear({begin, range.end});
      visit(WordRange{begin, end});
      begin = live_.find_set({end, range.end});
    }
  }

  // Updates the parcel's objects where they are, and returns the end of their new place.
  template <bool kMoving>
  Word update_objects(const Parcel& parcel, Word destination) const {
    const Forwarding forwarding = forwarding_;
    StartsWriter starts(setting_.old.starts());
    for_each_live_run(parcel.objects, [&](WordRange run) {
      for (Word at = run.begin; at < run.end;) {
        const Ref object = ref_at(at);
        __builtin_prefetch(object.address() + 512, 1);
        const Class& type = class_of(object);
        const Word words = object_words(object, type);
        if constexpr (kMoving) {
          raw_field<uint32_t>(object, 0) &= ~header::kSelfForwarded;
          starts.record(destination, words);
          destination += words;
        }
        for_each_slot(object, type, [&](Ref* slot) { forwarding.update(slot); });
        at += words;
      }
    });
    return destination;
  }

  // Parcels are claimed in order, and each waits only for earlier ones, so somebody always makes progress.
  void relocate(size_t index, size_t& first_unmoved) {
    Parcel& parcel = parcels_[index];
    const Word first = live_.find_set(parcel.objects);
    if (first < parcel.objects.end && is_settled(parcel)) {
      const Word highest = setting_.liveness.chunk_at(parcel.chunk.begin).highest_target;
      if (highest >= forwarding_.settled_end / kChunkWords) update_objects<false>(parcel, first);
    } else if (first < parcel.objects.end) {
      Word destination = forwarding_(first);
      const Word end = update_objects<true>(parcel, destination);
      for (; first_unmoved < index && parcels_[first_unmoved].objects.begin < end; ++first_unmoved) {
        const std::atomic_ref moved(parcels_[first_unmoved].moved);
        for (Backoff backoff; !moved.load(std::memory_order_acquire);) backoff.wait();
      }
      for_each_live_run(parcel.objects, [&](WordRange run) {
        if (destination != run.begin) {
          std::memmove(address_at(destination), address_at(run.begin), bytes_in(run.size()));
        }
        destination += run.size();
      });
    }
    std::atomic_ref(parcel.moved).store(true, std::memory_order_release);
  }

  const CompactionSetting& setting_;
  Bitmap& live_;
  SideTable<uint32_t> card_destinations_;
  Forwarding forwarding_;
  std::vector<Parcel> parcels_;
};

}  // namespace

Word compact(const WorldStopped& world, const CompactionSetting& setting) {
  return Compaction(setting).run(world);
}

}  // namespace bromo::gc
