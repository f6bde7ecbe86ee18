#pragma once

// The frames of a suspended continuation, in ordinary objects that every collector understands. Its
// StackChunk holds two arrays:
//
//   long[]    header | the frames, newest first | their lock stack entries | a bit for each of those words
//   Object[]  the references of the words whose bit is set | what keeps the frames' code alive
//
// Frames hold no stack addresses, so they can go on wherever they are copied. Private to runtime/.

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/frame_references.h"
#include "runtime/handle.h"
#include "runtime/stack_walk.h"
#include "support/result.h"

namespace bromo {

struct Waiter;

// What is known of the current thread's newest frames before they are copied. Safepoints do not spoil it.
class FrameSurvey {
 public:
  void begin(std::byte* top_sp);
  // Each frame in turn, from the newest. It may allocate.
  Result<void> add(Thread& thread, const Frame& frame);
  // The quick way, for the frames from `sp` on that are at calls seen lately. Returns the sp of the next.
  std::byte* add_familiar(std::byte* sp);
  // The frames end at `end_sp`, and hold the thread's locks from `lock_base` up.
  void finish(const Thread& thread, const std::byte* end_sp, uint32_t lock_base);

 private:
  friend class StackChunk;

  static constexpr unsigned kFamiliarCallBits = 9;

  // All that a frame's size and references depend on. The pc of an interpreter frame says too little.
  struct CallKey {
    const uint8_t* instruction;
    Displacement body;
    uint32_t stack_depth;

    bool operator==(const CallKey&) const = default;
  };

  // A call from a frame of at most 64 words. A safepoint may free its code or its root.
  struct FamiliarCall {
    CallKey key;
    uint64_t safepoint_count;
    uint64_t reference_words;
    const Ref* code_root;  // May be null.
    size_t distance_to_caller;
  };

  CallKey key_at(std::byte* sp) const;
  FamiliarCall& familiar_call(const CallKey& key) {
    return familiar_calls_[scatter(key.instruction) >> (64 - kFamiliarCallBits)];
  }
  size_t word_at(const void* address) const { return static_cast<const abi::Slot*>(address) - first_word_; }
  void mark(size_t first_word, uint64_t words);
  void keep(const Ref* root);

  const abi::Slot* first_word_ = nullptr;  // The newest frame's pc.
  uint32_t frame_words_ = 0;
  uint32_t lock_base_ = 0;
  uint32_t lock_count_ = 0;
  uint32_t reference_count_ = 0;
  std::vector<uint64_t> reference_bits_;
  std::vector<const Ref*> code_roots_;
  std::span<const uint8_t> interpreter_;  // Its code, once a frame of it has been met.
  std::vector<FamiliarCall> familiar_calls_{size_t{1} << kFamiliarCallBits};
};

// Good until the next safepoint.
class StackChunk {
 public:
  // Its chunk, which the continuation has from its first yield until it is done.
  static StackChunk of(Ref continuation);
  // Gives the continuation a chunk with room for those frames.
  static Result<void> reserve(Thread& thread, Handle continuation, const FrameSurvey& survey);

  bool has_frames() const { return frame_words() != 0; }
  uint32_t frame_words() const;
  uint32_t lock_count() const { return header().lock_count; }
  // Its place in a monitor's queue, if that is why it is suspended.
  Waiter*& waiter() const { return header().waiter; }

  void store(const Thread& thread, const FrameSurvey& survey) const;
  // `locks` is where its entries go, at the index `lock_base` of some lock stack.
  void load(abi::Slot* frames, abi::LockEntry* locks, uint32_t lock_base) const;
  void clear() const;

 private:
  struct Header {
    Waiter* waiter;
    uint32_t lock_base;
    uint32_t lock_count;
  };
  static constexpr size_t kHeaderWords = sizeof(Header) / sizeof(abi::Slot);

  explicit StackChunk(Ref object) : object_(object) {}

  Header& header() const;
  abi::Slot* words() const { return reinterpret_cast<abi::Slot*>(&header() + 1); }

  Ref object_;
};

}  // namespace bromo
