#include "heap/free_list_generation.h"

#include <bit>

namespace bromo::gc {
namespace {

// Smaller holes wait for their neighbours to die.
constexpr Word kSmallestChunk = 8;
// Enough objects fit in this to pay for taking it.
constexpr Word kComfortableChunk = 128;

size_t list_of(Word words) { return static_cast<size_t>(std::bit_width(words)); }

}  // namespace

void FreeListGeneration::add_chunk(WordRange range) {
  if (range.size() < kSmallestChunk) return;
  lists_[list_of(range.size())].push_back(
      {static_cast<uint32_t>(range.begin), static_cast<uint32_t>(range.size())});
  listed_words_.store(listed_words_ + range.size(), std::memory_order_relaxed);
}

// The smallest comfortable chunk, which saves the large ones for large objects; else the largest small one.
std::vector<FreeListGeneration::Chunk>* FreeListGeneration::find_chunk(Word words) {
  const size_t first_sure = list_of(words - 1) + 1;
  const size_t first_comfortable = list_of(kComfortableChunk);
  for (size_t list = std::max(first_sure, first_comfortable); list < lists_.size(); ++list) {
    if (!lists_[list].empty()) return &lists_[list];
  }
  for (size_t list = first_comfortable - 1; list >= first_sure; --list) {
    if (!lists_[list].empty()) return &lists_[list];
  }
  constexpr size_t kTries = 32;
  std::vector<Chunk>& doubtful = lists_[list_of(words)];
  for (size_t i = doubtful.size() - std::min(doubtful.size(), kTries); i < doubtful.size(); ++i) {
    if (doubtful[i].words < words) continue;
    std::swap(doubtful[i], doubtful.back());
    return &doubtful;
  }
  return nullptr;
}

WordRange FreeListGeneration::take_buffer(Word minimum, Word preferred) {
  const std::lock_guard lock(mutex_);
  std::vector<Chunk>* list = find_chunk(minimum);
  if (list == nullptr) return space().take(minimum, preferred);
  const Chunk chunk = list->back();
  list->pop_back();
  listed_words_.store(listed_words_ - chunk.words, std::memory_order_relaxed);
  const Word end = chunk.begin + std::min<Word>(chunk.words, std::max(minimum, preferred));
  add_chunk({end, Word{chunk.begin} + chunk.words});
  return {chunk.begin, end};
}

void FreeListGeneration::retire_buffer(WordRange buffer, Word top) {
  if (buffer.end - top < kSmallestChunk) return;
  const std::lock_guard lock(mutex_);
  if (!space().give_back({top, buffer.end})) add_chunk({top, buffer.end});
}

bool FreeListGeneration::can_allocate(Word words) {
  const std::lock_guard lock(mutex_);
  return find_chunk(words) != nullptr || OldGeneration::can_allocate(words);
}

void FreeListGeneration::drop_chunks() {
  for (std::vector<Chunk>& list : lists_) list = {};
  listed_words_ = 0;
}

void FreeListGeneration::compacted(Word top) {
  drop_chunks();
  OldGeneration::compacted(top);
}

// The sweep finds the free chunks again, and joins them to their dead neighbours.
WordRange FreeListGeneration::begin_sweep() {
  drop_chunks();
  space().set_top(align_up(space().used().end, kCardWords));
  dead_run_ = {space().used().begin, space().used().begin};
  return space().used();
}

void FreeListGeneration::sweep(WordRange part, const Bitmap& live) {
  starts().keep_only(part, live);
  const std::lock_guard lock(mutex_);
  for (Word at = part.begin; at < part.end;) {
    dead_run_.end = live.find_set({at, part.end});
    if (dead_run_.end == part.end) break;
    add_chunk(dead_run_);
    at = live.find_clear({dead_run_.end, part.end});
    dead_run_ = {at, at};
  }
}

void FreeListGeneration::end_sweep() { retire_buffer(dead_run_, dead_run_.begin); }

}  // namespace bromo::gc
