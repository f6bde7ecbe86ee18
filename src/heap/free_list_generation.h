#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <vector>

#include "heap/old_generation.h"

namespace bromo::gc {

// CMS's old generation. Sweeping turns each run of dead words into a chunk on a list for its size, and
// promotion bumps a pointer through one chunk after another. Untouched space is used last.
class FreeListGeneration final : public SweptGeneration {
 public:
  explicit FreeListGeneration(WordRange reserved)
      : SweptGeneration(reserved), changed_cards_(reserved.end / kCardWords + 1) {}

  // While it is being marked, the cards that young collections clean stay dirty in a second table.
  void set_marking(bool marking) { marking_ = marking; }
  uint8_t* changed_card_at(Word position) { return &changed_cards_[position / kCardWords]; }
  void cleaning_cards(WordRange run) override {
    if (marking_) std::memset(changed_card_at(run.begin), kDirtyCard, run.size() / kCardWords);
  }

  size_t used_bytes() const override { return space().used_bytes() - bytes_in(listed_words_); }
  WordRange take_buffer(Word minimum, Word preferred) override;
  void retire_buffer(WordRange buffer, Word top) override;
  bool can_allocate(Word words) override;
  bool has_scattered_buffers() const override { return true; }
  void compacted(Word top) override;

  WordRange begin_sweep() override;
  void sweep(WordRange part, const Bitmap& live) override;
  void end_sweep() override;

 private:
  struct Chunk {
    uint32_t begin;
    uint32_t words;
  };

  void add_chunk(WordRange range);
  // Moves a chunk of at least `words` to the end of its list, and returns that list. Null if there is none.
  std::vector<Chunk>* find_chunk(Word words);
  void drop_chunks();

  std::mutex mutex_;
  std::array<std::vector<Chunk>, 33> lists_;  // By the bit width of their sizes.
  std::atomic<Word> listed_words_ = 0;
  WordRange dead_run_;  // At the end of what has been swept; it may go on.
  SideTable<uint8_t> changed_cards_;
  bool marking_ = false;
};

}  // namespace bromo::gc
