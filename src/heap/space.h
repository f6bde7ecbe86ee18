#pragma once

#include <atomic>

#include "heap/memory.h"

namespace bromo::gc {

// A range of addresses that is filled from its start. It need not be walkable: gaps hold anything.
//
//   begin ... top ... limit ... end of the reservation
class Space {
 public:
  explicit Space(WordRange reserved);

  WordRange reserved() const { return reserved_; }
  WordRange used() const { return {reserved_.begin, top_.load(std::memory_order_relaxed)}; }
  size_t used_bytes() const { return bytes_in(used().size()); }
  size_t capacity_bytes() const { return bytes_in(limit_ - reserved_.begin); }
  size_t free_bytes() const { return bytes_in(limit_ - used().end); }

  // Thread-safe. Takes about `preferred` words, ending on a multiple of `alignment`, or what is left if that
  // is at least `minimum`. Empty otherwise.
  WordRange take(Word minimum, Word preferred, Word alignment = 1);
  // Thread-safe. Undoes the end of a take(), if nothing was taken since.
  bool give_back(WordRange unused);
  // Zeroes what was just taken, skipping pages that are fresh from the system.
  void zero(WordRange taken) const;

  void set_top(Word top);
  void clear() { set_top(reserved_.begin); }
  // Never below what is used. Pages beyond the new limit go back to the system.
  void set_capacity(size_t bytes);
  void release_beyond(size_t bytes);
  void touch();
  // Thread-safe. The first `bytes` will soon be in use: those not touched yet are made ready in the
  // background.
  void expect_use(size_t bytes);

 private:
  WordRange reserved_;
  Word limit_;
  std::atomic<Word> stale_end_;  // Beyond this and the top, memory is still zero.
  std::atomic<Word> expected_end_;
  alignas(64) std::atomic<Word> top_;
};

}  // namespace bromo::gc
