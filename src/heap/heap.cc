#include "heap/heap.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "heap/collector.h"
#include "heap/collectors/cms.h"
#include "heap/collectors/g1.h"
#include "heap/collectors/generational.h"
#include "heap/settings.h"
#include "heap/snapshot.h"
#include "support/heap_options.h"

namespace bromo::gc {
namespace {

constexpr Word kSmallestBuffer = words_in(2 * kKiB);
constexpr Word kLargestBuffer = words_in(256 * kKiB);

constinit MutatorContract mutator_contract{.store_barrier = StoreBarrier::kCardMark,
                                           .new_instances_are_young = true};
Host* host = nullptr;
Collector* collector = nullptr;
bool stress_enabled = false;
std::atomic<uint64_t> pauses = 0;
std::atomic<uint64_t> stressed_allocations = 0;

void retire_buffer(Mutator& mutator) {
  mutator.words_taken -= mutator.end - mutator.top;
  mutator.top = mutator.end = mutator.buffer_end = 0;
}

Ref allocate_alone(Mutator& mutator, Word words) {
  const WordRange object = collector->allocate_object(words);
  mutator.words_taken += object.size();
  return ref_at(object.begin);
}

Collector* create_collector(const Settings& settings) {
  switch (settings.old_collector) {
    case OldCollector::kCms:
      return new CmsCollector(*host, settings);
    case OldCollector::kG1:
      return new G1Collector(*host, settings);
    default:
      return new GenerationalCollector(*host, settings,
                                       std::make_unique<OldGeneration>(settings.old_range()));
  }
}

bool refill_buffer(Mutator& mutator, Word words) {
  const Word preferred = std::clamp<Word>(2 * mutator.buffer_words, kSmallestBuffer, kLargestBuffer);
  if (words > preferred / 8) return false;
  const WordRange buffer = collector->take_buffer(words, preferred);
  if (buffer.empty()) return false;
  if (buffer.begin != mutator.buffer_end) {
    retire_buffer(mutator);
    mutator.top = mutator.end = buffer.begin;
  }
  mutator.buffer_end = static_cast<uint32_t>(buffer.end);
  mutator.buffer_words = static_cast<uint32_t>(buffer.size());
  return true;
}

Ref try_allocate(Mutator& mutator, Word words) {
  const Word limit = collector->buffer_limit();
  const bool buffered = words < limit && heap_options().collect_at_allocation == 0 &&
                        (mutator.top + words <= mutator.buffer_end || refill_buffer(mutator, words));
  if (!buffered) return allocate_alone(mutator, words);

  const Word object = std::exchange(mutator.top, mutator.top + words);
  const Word end =
      std::min<Word>(mutator.top + std::min(words_in(kZeroingStep), limit - 1), mutator.buffer_end);
  collector->zero_buffer({mutator.end, end});
  mutator.words_taken += end - std::exchange(mutator.end, end);
  return ref_at(object);
}

}  // namespace

void pause(Host& pausing_host, FunctionRef<void(const WorldStopped&)> operation) {
  pausing_host.stop_the_world([&](const WorldStopped& world) {
    pausing_host.for_each_mutator(world, [](Mutator& mutator) {
      retire_buffer(mutator);
      mutator.buffer_words /= 8;
    });
    operation(world);
  });
}

Result<void, std::string> initialize_heap(Host& new_host) {
  const Settings settings = TRY(settle_options());
  TRY(reserve_address_space(kImmortalCapacity + settings.reservation()));
  host = &new_host;
  collector = create_collector(settings);
  mutator_contract.store_barrier = collector->store_barrier();
  return {};
}

const MutatorContract& contract() { return mutator_contract; }

void enable_stress() { stress_enabled = true; }

void attach(Mutator& mutator) {
  mutator = {};
  open_log(mutator);
}

void detach(Mutator& mutator) {
  close_log(mutator);
  retire_buffer(mutator);
  count_ended_mutator(mutator);
}

Ref allocate_slow(Mutator& mutator, size_t bytes) {
  const auto interval = static_cast<uint64_t>(heap_options().collect_at_allocation);
  if (interval != 0 && ++stressed_allocations % interval == 0) collect(Cause::kStress);

  // The memory is taken outside the pause, as another could follow before the object has its header.
  for (bool has_room = true; has_room;) {
    const uint64_t pauses_before = pauses.load();
    if (const Ref object = try_allocate(mutator, words_in(bytes))) return object;
    pause(*host, [&](const WorldStopped& world) {
      if (pauses.load() != pauses_before) return;  // Another thread has just made room.
      has_room = collector->make_room(world, words_in(bytes));
      ++pauses;
    });
  }
  return {};
}

void collect(Cause cause) {
  if (cause == Cause::kSystemGc && heap_options().disable_explicit_gc) return;
  if (cause == Cause::kStress && !stress_enabled) return;
  collector->collect(cause);
}

bool has_pending_references() { return collector->references().has_pending(); }
Ref take_pending_references() { return collector->references().take_pending(); }

HeapUsage usage() { return collector->usage(); }
PoolUsages pool_usages() { return collector->pool_usages(); }

}  // namespace bromo::gc
