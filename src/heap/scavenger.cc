#include "heap/scavenger.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "heap/roots.h"

namespace bromo::gc {
namespace {

// A copied object's header is this bit and the Ref of the copy. One that could not be copied keeps its
// header, with kSelfForwarded added.
constexpr uint64_t kForwarded = uint64_t{1} << 63;
constexpr uint64_t kVisited = kForwarded | header::kSelfForwarded;

constexpr Word kBufferWords = words_in(32 * kKiB);
constexpr Word kStripeWords = 512 * kCardWords;
constexpr Word kCopyStepWords = 4;

std::atomic<uint64_t>& header_of(std::byte* object) {
  return *reinterpret_cast<std::atomic<uint64_t>*>(object);
}

Ref new_place(Ref object, uint64_t visited_header) {
  return (visited_header & kForwarded) != 0 ? ref_at(visited_header) : object;
}

// May write up to three words too many, which spares small objects every branch on their size.
[[gnu::always_inline]] inline void copy_roughly(const std::byte* from, std::byte* to, Word words) {
  constexpr size_t kStep = bytes_in(kCopyStepWords);
  std::memcpy(to, from, kStep);
  if (words <= kCopyStepWords) return;
  if (words > 16 * kCopyStepWords) {
    std::memcpy(to, from, bytes_in(words));
    return;
  }
#pragma clang loop unroll(disable)
  for (size_t done = kStep; done < bytes_in(words); done += kStep) {
    std::memcpy(to + done, from + done, kStep);
    asm("");  // Keeps the loop from becoming a call.
  }
}

struct CopyBuffer {
  Word top = 0;
  WordRange range;
};

// One worker's share of a young collection. Its work items are the addresses of slots, and array slices.
// Handling a slot twice, even in two workers at once, does no harm.
template <bool kParallel, bool kRegional>
class alignas(64) Copier final : public Trace {
 public:
  Copier(const ScavengeSetting& setting, WorkStack& stack)
      : setting_(setting),
        stack_(stack),
        starts_(setting.old.starts()),
        condemned_(setting.young.eden_and_from()),
        young_start_(setting.young.reserved().begin),
        tenuring_threshold_(setting.tenuring_threshold),
        zones_(setting.zones),
        shares_cards_(kParallel && setting.old.has_scattered_buffers()) {}

  bool is_live(Ref object) const override {
    return !is_condemned(object, condemned_) || (header_of(object.address()).load() & kVisited) != 0;
  }
  void keep_alive(Ref* slot) override { add_slot(slot); }
  void finish() override {
    discovering_ = false;
    do drain();
    while (stack_.take_offer_of(stack_));
  }

  // The slot is up to date on return, so it may be a temporary. True if the next collection needs it too.
  bool visit_root(Ref& slot) {
    if (!matters(slot)) return false;
    stack_.push(reinterpret_cast<uint64_t>(&slot));
    run_batch(1);
    return slot.bits() >= young_start_ || (kRegional && zones_->role(slot.bits()) == Role::kWatched);
  }

  void scan_cards(WordRange stripe);

  void drain() {
    while (!stack_.empty()) {
      run_batch(WorkStack::kBatch);
      if constexpr (kParallel) stack_.offer();
    }
  }

  Discovered& discovered() { return discovered_; }
  void report(ScavengeResult& result);

 private:
  struct Copy {
    Ref place;
    bool is_ours;  // So it is ours to scan.
  };

  void run_batch(size_t count);
  [[gnu::noinline]] Copy copy_slowly(Ref object, uint64_t head, Word words);
  [[gnu::noinline]] void scan_unusual(Ref object, const Class& type);
  [[gnu::noinline]] void scan_elements(std::span<Ref> elements);
  Word allocate_survivor(Word words);
  Word allocate_old(Word words);

  void retire_old(WordRange buffer, Word top) {
    // Whoever takes the rest may count on having its cards to itself.
    if (kParallel && !shares_cards_) top = std::min(align_up(top, kCardWords), buffer.end);
    setting_.old.retire_buffer(buffer, top);
  }

  static unsigned age_in(uint64_t head) { return (head & header::kAgeMask) >> header::kAgeShift; }

  // Replaces the header, unless another worker was first: then `head` becomes what that one wrote.
  [[gnu::always_inline]] bool forward(std::byte* object, uint64_t& head, uint64_t new_head) {
    if constexpr (kParallel) return header_of(object).compare_exchange_strong(head, new_head);
    header_of(object).store(new_head, std::memory_order_relaxed);
    return true;
  }

  [[gnu::always_inline]] void note_survivor(std::byte* copy, uint64_t head, Word words) {
    const unsigned age = age_in(head);
    const unsigned step = age < kMaxAge ? 1 : 0;
    header_of(copy).store(head + (step << header::kAgeShift), std::memory_order_relaxed);
    survivor_words_[age + step] += words;
  }

  [[gnu::always_inline]] void note_promotion(Ref object, Word place, uint64_t head, Word words) {
    shares_cards_ ? starts_.record<true>(place, words) : starts_.record<false>(place, words);
    if (is_young(object)) promoted_words_[age_in(head) == 0 ? 0 : 1] += words;
  }

  // Of a condemned object.
  bool is_young(Ref object) const { return !kRegional || object.bits() >= young_start_; }
  bool stays_young(Ref object, uint64_t head) const {
    return age_in(head) < tenuring_threshold_ && is_young(object);
  }
  bool is_condemned(Ref object, WordRange condemned) const {
    return kRegional ? zones_->role(object.bits()) == Role::kCondemned : condemned.contains(object);
  }
  bool matters(Ref object) const {
    return kRegional ? zones_->role(object.bits()) != Role::kIgnored : object.bits() >= young_start_;
  }

  // For a slot whose target matters but does not move.
  [[gnu::always_inline]] void remember(const Ref* slot, Ref target) {
    const Word position = position_of(slot);
    const Role role = kRegional ? zones_->role(target.bits()) : Role::kSurvivor;
    if (role == Role::kWatched) zones_->note_reached(target.bits());
    if (position < kHeapStart || position >= young_start_) return;
    if (role != Role::kRemembered) return dirty_card(slot);
    const RememberedSlot entry = RememberedSlot::of(position, target.bits());
    if (remembered_.empty() || remembered_.back() != entry) remembered_.push_back(entry);
  }

  // The caller has reserved room.
  [[gnu::always_inline]] void add_reserved(Ref* slot) {
    const Ref target = load_slot(slot);
    if (!matters(target)) return;
    if (!is_condemned(target, condemned_)) return remember(slot, target);
    __builtin_prefetch(target.address(), 1);
    *stack_.top++ = reinterpret_cast<uint64_t>(slot);
  }
  [[gnu::always_inline]] void add_slot(Ref* slot) {
    if (!matters(*slot)) return;
    stack_.reserve(1);
    add_reserved(slot);
  }

  const ScavengeSetting& setting_;
  WorkStack& stack_;
  ObjectStarts& starts_;
  const WordRange condemned_;
  const Word young_start_;
  unsigned tenuring_threshold_;
  Zones* const zones_;
  const bool shares_cards_;
  bool discovering_ = true;
  bool overflowed_ = false;
  bool failed_ = false;
  CopyBuffer survivors_;
  CopyBuffer promoted_;
  std::array<Word, 2> promoted_words_{};  // From Eden, and from the survivor space.
  std::array<Word, kMaxAge + 1> survivor_words_{};
  Discovered discovered_;
  std::vector<RememberedSlot> remembered_;
  std::array<WordRange, kStripeWords / kCardWords> runs_;
};

template <bool kParallel, bool kRegional>
void Copier<kParallel, kRegional>::run_batch(size_t count) {
  stack_.reserve();
  std::byte* const base = address_base;
  const WordRange condemned = condemned_;
  uint64_t* top = stack_.top;
  const auto out_of_line = [&](auto&& work) __attribute__((always_inline)) {
    stack_.top = top;
    work();
    top = stack_.top;
  };

  for (; count != 0 && top != stack_.bottom; --count) {
    const uint64_t item = *--top;
    if (ArraySlice::is_slice(item)) [[unlikely]] {
      out_of_line([this, item] { scan_elements(ArraySlice::elements(item)); });
      continue;
    }
    Ref* const slot = reinterpret_cast<Ref*>(item);
    const Ref object = load_slot(slot);
    if (!is_condemned(object, condemned)) [[unlikely]] {
      if (kRegional && matters(object)) remember(slot, object);
      continue;
    }
    std::byte* const from = base + bytes_in(object.bits());
    uint64_t head = header_of(from).load(std::memory_order_acquire);
    const auto update_slot = [&](Ref place) {
      *slot = place;
      const Word position = words_in(item - reinterpret_cast<uint64_t>(base));
      if (position < young_start_ && place.bits() >= young_start_) dirty_card(slot);
    };
    if ((head & kVisited) != 0) {
      update_slot(new_place(object, head));
      continue;
    }

    const Class& type =
        *reinterpret_cast<const Class*>(base + kClassRegion.start + (head & header::kClassMask));
    const bool plain = is_plain(type);
    const Word words = plain ? words_in(type.instance_size) : object_words(object, type);
    const bool young = stays_young(object, head);
    CopyBuffer& buffer = young ? survivors_ : promoted_;
    Word place = buffer.top;
    if (place + words + kCopyStepWords <= buffer.range.end) [[likely]] {
      std::byte* const to = base + bytes_in(place);
      __builtin_prefetch(to + 512, 1);
      copy_roughly(from, to, words);
      if (!forward(from, head, kForwarded | place)) [[unlikely]] {
        update_slot(new_place(object, head));
        continue;
      }
      buffer.top = place + words;
      young ? note_survivor(to, head, words) : note_promotion(object, place, head, words);
    } else {
      const Copy copy = copy_slowly(object, head, words);
      place = copy.place.bits();
      if (!copy.is_ours) {
        update_slot(copy.place);
        continue;
      }
    }
    update_slot(ref_at(place));

    if (plain) {
      const ptrdiff_t distance = static_cast<ptrdiff_t>(bytes_in(place - object.bits()));
      for_each_masked_slot(from, type.reference_mask, [&](const Ref* field) {
        if (kRegional ? !matters(*field) : !condemned.contains(*field)) return;
        __builtin_prefetch(base + bytes_in(field->bits()), 1);
        *top++ = reinterpret_cast<uint64_t>(field) + static_cast<uint64_t>(distance);
      });
    } else if (type.kind != ObjectKind::kPrimitiveArray) {
      out_of_line([&] { scan_unusual(ref_at(place), type); });
    }
  }
  stack_.top = top;
}

template <bool kParallel, bool kRegional>
typename Copier<kParallel, kRegional>::Copy Copier<kParallel, kRegional>::copy_slowly(Ref object,
                                                                                      uint64_t head,
                                                                                      Word words) {
  Word place = stays_young(object, head) ? allocate_survivor(words) : 0;
  if (place == 0) place = allocate_old(words);
  if (place == 0) {
    failed_ = true;
    if (forward(object.address(), head, head | header::kSelfForwarded)) return {object, true};
    return {new_place(object, head), false};
  }
  std::memcpy(address_at(place), object.address(), bytes_in(words));
  // Losing this race leaves a gap, which harms no space.
  if (!forward(object.address(), head, kForwarded | place)) return {new_place(object, head), false};
  place >= young_start_ ? note_survivor(address_at(place), head, words)
                        : note_promotion(object, place, head, words);
  return {ref_at(place), true};
}

template <bool kParallel, bool kRegional>
Word Copier<kParallel, kRegional>::allocate_survivor(Word words) {
  if (survivors_.top + words > survivors_.range.end) {
    Space& to = setting_.young.to();
    const Word share = std::min(kBufferWords, words_in(to.capacity_bytes()) / (4 * setting_.worker_count));
    const bool alone = words > share / 8;
    if (!alone) to.give_back({survivors_.top, survivors_.range.end});
    const WordRange taken = to.take(words, alone ? words : share);
    if (!alone) survivors_ = {taken.begin, taken};
    if (taken.empty()) {
      overflowed_ = true;
      if (!alone) tenuring_threshold_ = 0;
    }
    if (alone || taken.empty()) return taken.begin;
  }
  return std::exchange(survivors_.top, survivors_.top + words);
}

template <bool kParallel, bool kRegional>
Word Copier<kParallel, kRegional>::allocate_old(Word words) {
  if (promoted_.top + words > promoted_.range.end) {
    if (failed_) return 0;
    OldGeneration& old = setting_.old;
    if (words > kBufferWords / 8) {
      const WordRange taken = old.take_buffer(words, words);
      if (!taken.empty()) retire_old(taken, taken.begin + words);
      return taken.begin;
    }
    if (!promoted_.range.empty()) retire_old(promoted_.range, promoted_.top);
    const WordRange taken = old.take_buffer(words, kBufferWords);
    promoted_ = {taken.begin, taken};
    if (taken.empty()) return 0;
  }
  return std::exchange(promoted_.top, promoted_.top + words);
}

template <bool kParallel, bool kRegional>
void Copier<kParallel, kRegional>::scan_elements(std::span<Ref> elements) {
  stack_.reserve(elements.size());
  // Backwards, so that the copies lie in the array's order.
  for (size_t i = elements.size(); i-- > 0;) add_reserved(&elements[i]);
}

template <bool kParallel, bool kRegional>
void Copier<kParallel, kRegional>::scan_unusual(Ref object, const Class& type) {
  if (type.kind == ObjectKind::kReferenceArray) {
    const size_t slices = ArraySlice::count(object);
    if (slices <= 1) return scan_elements(array_elements<Ref>(object));
    for (size_t i = slices; i-- > 0;) stack_.push(ArraySlice::item(object, i));
    return;
  }
  for_each_strong_slot(object, type, [&](Ref* slot) { add_slot(slot); });
  if (type.kind != ObjectKind::kReference) return;
  Ref* referent = referent_slot(object);
  if (discovering_ && !is_live(*referent) && setting_.references.is_discoverable(object, type)) {
    discovered_.push_back(object);
  } else {
    add_slot(referent);
  }
}

template <bool kParallel, bool kRegional>
void Copier<kParallel, kRegional>::scan_cards(WordRange stripe) {
  // Finding the runs first lets their memory arrive while earlier ones are scanned.
  size_t run_count = 0;
  for_each_dirty_run(card_at(stripe.begin), stripe, [&](WordRange run) {
    setting_.old.cleaning_cards(run);
    fill_cards(run, 0);
    __builtin_prefetch(&starts_.bits().cell(run.begin));
    runs_[run_count++] = run;
  });
  if (run_count == 0) return;
  // If another worker dirtied one of these cards just before, the scan must see why.
  if constexpr (kParallel) std::atomic_thread_fence(std::memory_order_seq_cst);

  constexpr size_t kLookahead = 2;
  constexpr Word kStepWords = 8 * kCardWords;
  for (size_t i = 0; i < run_count; ++i) {
    if (i + kLookahead < run_count) {
      const std::byte* next = address_at(runs_[i + kLookahead].begin);
      for (ptrdiff_t line = -1; line < 8; ++line) __builtin_prefetch(next + line * 64);
    }
    for (Word begin = runs_[i].begin; begin < runs_[i].end; begin += kStepWords) {
      const WordRange step{begin, std::min(begin + kStepWords, runs_[i].end)};
      starts_.for_each_object(
          step, [&](Ref object) { for_each_carded_slot(object, step, [&](Ref* slot) { add_slot(slot); }); });
      if (stack_.size() >= WorkStack::kBatch / 2) drain();
    }
  }
}

template <bool kParallel, bool kRegional>
void Copier<kParallel, kRegional>::report(ScavengeResult& result) {
  if (!survivors_.range.empty()) setting_.young.to().give_back({survivors_.top, survivors_.range.end});
  if (!promoted_.range.empty()) setting_.old.retire_buffer(promoted_.range, promoted_.top);
  for (unsigned age = 0; age <= kMaxAge; ++age) result.survivor_bytes[age] += bytes_in(survivor_words_[age]);
  result.promoted_bytes += bytes_in(promoted_words_[0] + promoted_words_[1]);
  result.promoted_from_eden_bytes += bytes_in(promoted_words_[0]);
  result.survivors_overflowed |= overflowed_;
  result.promotion_failed |= failed_;
  result.remembered.insert(result.remembered.end(), remembered_.begin(), remembered_.end());
}

template <bool kParallel, bool kRegional>
ScavengeResult scavenge_with(const WorldStopped& world, const ScavengeSetting& setting) {
  // Promoted objects start on a fresh card, which no scan of the older ones touches.
  Space& old_space = setting.old.space();
  const WordRange carded{old_space.used().begin, align_up(old_space.used().end, kCardWords)};
  old_space.set_top(carded.end);

  std::deque<Copier<kParallel, kRegional>> copiers;
  for (unsigned worker = 0; worker < setting.worker_count; ++worker) {
    copiers.emplace_back(setting, setting.stacks[worker]);
  }
  const std::vector<WordRange> stripes = setting.old.card_pages().dirty_stripes(carded, kStripeWords);
  TaskCounter tasks(stripes.size());
  setting.workers.run(setting.worker_count, [&](unsigned worker) {
    Copier<kParallel, kRegional>& copier = copiers[worker];
    setting.stacks.join();
    if (worker == 0) {
      const auto visit = [&](Ref& slot) { copier.visit_root(slot); };
      if (setting.condemns_old_regions) {
        for_each_root(world, setting.host, visit);
      } else {
        setting.host.visit_thread_roots(world, visit, [](Ref /*mirror*/) {});
        for_each_immortal_root(visit);
        visit_changed_roots([&](std::span<Ref> slots) {
          bool needed_again = false;
          for (Ref& slot : slots) needed_again |= copier.visit_root(slot);
          return needed_again;
        });
      }
      copier.drain();
    }
    while (const std::optional<size_t> task = tasks.claim()) copier.scan_cards(stripes[*task]);
    do copier.drain();
    while (setting.stacks.steal(worker));
  });

  Discovered discovered;
  for (Copier<kParallel, kRegional>& copier : copiers) {
    discovered.insert(discovered.end(), copier.discovered().begin(), copier.discovered().end());
  }
  setting.references.process(discovered, copiers[0]);

  ScavengeResult result;
  for (Copier<kParallel, kRegional>& copier : copiers) copier.report(result);
  return result;
}

}  // namespace

ScavengeResult scavenge(const WorldStopped& world, const ScavengeSetting& setting) {
  const bool parallel = setting.worker_count > 1;
  if (setting.zones == nullptr) {
    return parallel ? scavenge_with<true, false>(world, setting)
                    : scavenge_with<false, false>(world, setting);
  }
  setting.zones->assign(setting.young.eden_and_from(), Role::kCondemned);
  setting.zones->assign(setting.young.to().reserved(), Role::kSurvivor);
  return parallel ? scavenge_with<true, true>(world, setting) : scavenge_with<false, true>(world, setting);
}

}  // namespace bromo::gc
