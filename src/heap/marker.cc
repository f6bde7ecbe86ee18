#include "heap/marker.h"

#include <algorithm>

#include "heap/cards.h"
#include "heap/object_scan.h"
#include "heap/roots.h"

namespace bromo::gc {

void Liveness::clear(WordRange range) {
  words_.clear_range(range);
  for (Word at = align_down(range.begin, kChunkWords); at < range.end; at += kChunkWords) {
    chunk_at(at).overhang_end = 0;
    chunk_at(at).highest_target = 0;
  }
}

inline void Marker::Worker::note_targets(Ref object, uint32_t highest) {
  std::atomic<uint32_t>& known = marker_.setting_.liveness.chunk_at(object.bits()).highest_target;
  const uint32_t target = highest / Liveness::kChunkWords;
  uint32_t seen = known.load(std::memory_order_relaxed);
  while (seen < target && !known.compare_exchange_weak(seen, target, std::memory_order_relaxed)) {
  }
}

// Items are array slices, and Refs in their upper half. An object is marked when it is popped, since its size
// is needed: one write then sets all its bits. Popped items wait in a short queue while their memory arrives.
template <bool kParallel, bool kSnapshot>
void Marker::Worker::run_batch() {
  constexpr size_t kQueueLength = 8;
  constexpr size_t kItems = 4 * WorkStack::kBatch;
  constexpr size_t kRoom = 3 * WorkStack::kHeadroom;
  stack_.reserve(kRoom);
  std::byte* const base = address_base;
  Bitmap& live = marker_.setting_.liveness.words();
  uint64_t* const cells = &live.cell(0);
  const WordRange traced = marker_.setting_.traced;
  uint64_t* top = stack_.top;
  const auto out_of_line = [&](auto&& work) __attribute__((always_inline)) {
    stack_.top = top;
    work();
    stack_.reserve(kRoom);
    top = stack_.top;
  };

  std::array<uint64_t, kQueueLength> queue;
  for (size_t entered = 0, left = 0;;) {
    while (entered - left < kQueueLength && entered < kItems && top != stack_.bottom) {
      const uint64_t next = *--top;
      __builtin_prefetch(base + bytes_in(next >> 32));
      __builtin_prefetch(cells + (next >> 32) / Bitmap::kCellWords, 1);
      queue[entered++ % kQueueLength] = next;
    }
    if (entered == left) break;
    const uint64_t item = queue[left++ % kQueueLength];
    if (ArraySlice::is_slice(item)) [[unlikely]] {
      out_of_line([&] { scan_slice(item); });
      continue;
    }

    const Word start = item >> 32;
    if ((cells[start / Bitmap::kCellWords] & Bitmap::bit(start)) != 0) continue;
    const Ref object = ref_at(start);
    if (kSnapshot && !marker_.setting_.tops->is_below(object)) continue;
    std::byte* const address = base + bytes_in(start);
    const Class& type = *reinterpret_cast<const Class*>(
        base + kClassRegion.start + (*reinterpret_cast<const uint32_t*>(address) & header::kClassMask));
    const bool plain = is_plain(type);
    const Word words = plain ? words_in(type.instance_size) : object_words(object, type);
    const Word offset = start % Bitmap::kCellWords;
    const bool fits_cell = offset + words <= Bitmap::kCellWords;
    const uint64_t bits = (fits_cell ? ~uint64_t{0} >> (Bitmap::kCellWords - words) : ~uint64_t{0}) << offset;
    if ((live.merge<kParallel>(start, bits) & Bitmap::bit(start)) != 0) continue;
    if (!fits_cell) mark_tail({start, start + words});

    if (type.unloadable) [[unlikely]] {
      if (!live.test(type.mirror->bits())) out_of_line([&] { add_class(type); });
    }
    uint32_t highest = 0;
    if (plain) {
      for_each_masked_slot(address, type.reference_mask, [&](const Ref* slot) {
        const Ref target = load_slot(slot);
        highest = std::max(highest, target.bits());
        *top = uint64_t{target.bits()} << 32;
        top += traced.contains(target) ? 1 : 0;
      });
    } else if (type.kind != ObjectKind::kPrimitiveArray) {
      out_of_line([&] { highest = scan_unusual(object, type); });
    }
    note_targets(object, highest);
  }
  stack_.top = top;
}

void Marker::Worker::add_class(const Class& type) {
  if (marker_.setting_.traced.contains(*type.mirror)) return add(*type.mirror);
  if (untraced_classes_.empty() || untraced_classes_.back() != &type) untraced_classes_.push_back(&type);
}

void Marker::Worker::mark_tail(WordRange object) {
  Liveness& liveness = marker_.setting_.liveness;
  const WordRange tail{align_up(object.begin + 1, Bitmap::kCellWords), object.end};
  if (tail.size() < Bitmap::kCellWords) {
    liveness.words().merge<true>(tail.begin, Bitmap::bits_below(tail.end));
  } else {
    liveness.words().set_range(tail);
  }
  for (Word at = align_up(tail.begin, Liveness::kChunkWords); at < object.end; at += Liveness::kChunkWords) {
    liveness.chunk_at(at).overhang_end = object.end;
  }
}

// The scanning functions return the highest Ref that they saw.
uint32_t Marker::Worker::scan_elements(std::span<Ref> elements) {
  stack_.reserve(elements.size());
  const WordRange traced = marker_.setting_.traced;
  uint64_t* top = stack_.top;
  uint32_t highest = 0;
  for (size_t i = elements.size(); i-- > 0;) {
    const Ref target = load_slot(&elements[i]);
    highest = std::max(highest, target.bits());
    *top = uint64_t{target.bits()} << 32;
    top += traced.contains(target) ? 1 : 0;
  }
  stack_.top = top;
  return highest;
}

void Marker::Worker::scan_slice(uint64_t item) {
  note_targets(ArraySlice::array(item), scan_elements(ArraySlice::elements(item)));
}

uint32_t Marker::Worker::scan_referent(Ref reference, const Class& type) {
  const Ref referent = load_slot(referent_slot(reference));
  const Setting& setting = marker_.setting_;
  if (marker_.discovering_ && marker_.needs_marking(referent) &&
      setting.references.is_discoverable(reference, type)) {
    discovered_.push_back(reference);
    return UINT32_MAX;  // Enqueuing may link it to any other.
  }
  add(referent);
  return referent.bits();
}

uint32_t Marker::Worker::scan_unusual(Ref object, const Class& type) {
  if (type.kind == ObjectKind::kReferenceArray) {
    const size_t slices = ArraySlice::count(object);
    if (slices <= 1) return scan_elements(array_elements<Ref>(object));
    for (size_t i = slices; i-- > 0;) stack_.push(ArraySlice::item(object, i));
    return 0;
  }
  uint32_t highest = type.kind == ObjectKind::kReference ? scan_referent(object, type) : 0;
  for_each_strong_slot(object, type, [&](const Ref* slot) {
    const Ref target = load_slot(slot);
    highest = std::max(highest, target.bits());
    add(target);
  });
  return highest;
}

void Marker::Worker::rescan(Ref object, WordRange range) {
  const Class& type = class_of(object);

  if (type.kind == ObjectKind::kReferenceArray) {
    for (const Ref& element : elements_within(object, range)) add(load_slot(&element));
    return;
  }
  if (type.kind == ObjectKind::kReference) scan_referent(object, type);
  for_each_strong_slot(object, type, [&](const Ref* slot) { add(load_slot(slot)); });
}

bool Marker::Worker::drain() {
  while (!stack_.empty()) {
    if (marker_.should_yield_ != nullptr && (*marker_.should_yield_)()) return false;
    const bool from_snapshot = marker_.setting_.tops != nullptr;
    if (marker_.worker_count_ == 1) {
      from_snapshot ? run_batch<false, true>() : run_batch<false, false>();
    } else {
      from_snapshot ? run_batch<true, true>() : run_batch<true, false>();
      stack_.offer();
    }
  }
  return true;
}

Marker::Marker(const Setting& setting) : setting_(setting), stacks_(setting.max_workers) {
  workers_.reserve(setting.max_workers);
  for (unsigned worker = 0; worker < setting.max_workers; ++worker)
    workers_.emplace_back(*this, stacks_[worker]);
}

void Marker::trace(unsigned worker_count, Feed feed) {
  worker_count_ = worker_count;
  setting_.workers.run(worker_count, [&](unsigned number) {
    stacks_.join();
    feed(workers_[number], number);
    do {
      if (!workers_[number].drain()) return stacks_.leave();
    } while (stacks_.steal(number));
  });
}

bool Marker::trace_concurrently(unsigned worker_count, Feed feed, FunctionRef<bool()> should_yield) {
  should_yield_ = &should_yield;
  trace(worker_count, feed);
  should_yield_ = nullptr;

  // What is left goes to the first worker, which alone is sure to take part next time.
  WorkStack& first = stacks_[0];
  for (unsigned number = 0; number < worker_count; ++number) {
    WorkStack& stack = stacks_[number];
    first.take_offer_of(stack);
    while (number != 0 && !stack.empty()) first.push(*--stack.top);
  }
  return first.empty();
}

void Marker::widen(WordRange traced) {
  setting_.traced = traced;
  for (const Worker& worker : workers_) {
    for (const Class* type : worker.untraced_classes_) workers_[0].add(*type->mirror);
  }
}

void Marker::add_roots(const WorldStopped& world, Host& host, Worker& worker) {
  for_each_strong_root(
      world, host, [&](Ref& slot) { worker.add(slot); }, [&](Ref mirror) { worker.add(mirror); });
}

void Marker::keep_alive(Ref* slot) { workers_[0].add(*slot); }

void Marker::finish() {
  discovering_ = false;
  if (!stacks_[0].empty()) trace(worker_count_, [](Worker& /*worker*/, unsigned /*number*/) {});
}

bool Marker::process_weak(const WorldStopped& /*world*/) {
  Discovered discovered;
  for (const Worker& worker : workers_) {
    discovered.insert(discovered.end(), worker.discovered_.begin(), worker.discovered_.end());
  }
  setting_.references.process(discovered, *this);
  return clear_dead_weak_roots(*this);
}

}  // namespace bromo::gc
