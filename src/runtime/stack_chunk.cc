#include "runtime/stack_chunk.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>

#include "model/compiled_code.h"
#include "model/root_table.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/frame_references.h"
#include "runtime/safepoint.h"

namespace bromo {
namespace {

using library::classes;
using library::fields;

constexpr size_t kWordBits = 64;
static_assert(sizeof(abi::LockEntry) == sizeof(abi::Slot) && offsetof(abi::LockEntry, object) == 0);

constinit std::mutex anchor_mutex;

size_t bit_words(size_t words) { return (words + kWordBits - 1) / kWordBits; }

template <typename Visit>
void for_each_set_bit(std::span<const uint64_t> bits, Visit visit) {
  for (size_t i = 0; i < bits.size(); ++i) {
    for (uint64_t rest = bits[i]; rest != 0; rest &= rest - 1) visit(i * kWordBits + std::countr_zero(rest));
  }
}

// One array holds all that the code needs, so a frozen frame needs one reference to keep that alive, and the
// array's death tells the code cache that no such frame is left. A running frame keeps it alive too.
Result<const Ref*> anchor_of(Thread& thread, CompiledCode& code) {
  const std::atomic_ref<Ref*> anchor(code.anchor);
  const auto is_alive = [&] { return anchor.load() != nullptr && gc::load_root(anchor.load()); };
  if (!is_alive()) {
    const HandleScope scope(thread);
    const Handle made = TRY(new_array(thread, *classes.object_array, std::ssize(code.weak_roots)));
    for (size_t i = 0; i < code.weak_roots.size(); ++i) {
      gc::store_element(*made, i, gc::load_root(code.weak_roots[i]));
    }
    const std::lock_guard lock(anchor_mutex);
    if (anchor.load() == nullptr) anchor.store(new_root(RootStrength::kWeak, Ref()));
    if (!is_alive()) store_root(anchor.load(), *made);
  }
  return anchor.load();
}

// An array is used again, unless it is too small or wastes too much.
Result<void> fit_array(Thread& thread, Handle chunk, LibraryField<Ref> field, Class& type, size_t length) {
  constexpr size_t kMostWaste = 4;
  const Ref old = get(*chunk, field);
  const size_t old_length = old ? array_length(old) : 0;
  if (old && length <= old_length && old_length <= length * kMostWaste) return {};
  const Handle array = TRY(new_array(thread, type, static_cast<int32_t>(length)));
  set(*chunk, field, *array);
  return {};
}

// Interpreter frames count their locks from the bottom of the whole lock stack.
void move_lock_bases(abi::Slot* frames, size_t words, uint32_t distance) {
  for_each_frame({reinterpret_cast<std::byte*>(frames + 1), reinterpret_cast<std::byte*>(frames + words)},
                 [&](const Frame& frame) {
                   if (frame.code->kind != CodeKind::kCompiled) frame.interpreted().lock_base += distance;
                   return true;
                 });
}

}  // namespace

void FrameSurvey::begin(std::byte* top_sp) {
  first_word_ = reinterpret_cast<const abi::Slot*>(top_sp) - 1;
  reference_bits_.clear();
  code_roots_.clear();
}

void FrameSurvey::mark(size_t first_word, uint64_t words) {
  const size_t index = first_word / kWordBits;
  const size_t shift = first_word % kWordBits;
  while (reference_bits_.size() < index + 2) reference_bits_.push_back(0);
  reference_bits_[index] |= words << shift;
  if (shift != 0) reference_bits_[index + 1] |= words >> (kWordBits - shift);
}

void FrameSurvey::keep(const Ref* root) {
  if (root != nullptr && (code_roots_.empty() || code_roots_.back() != root)) code_roots_.push_back(root);
}

Result<void> FrameSurvey::add(Thread& thread, const Frame& frame) {
  uint64_t reference_words = 0;  // Among the frame's first 64.
  for_each_reference(frame, [&](Ref& slot) {
    if (const size_t word = word_at(&slot) - word_at(frame.sp); word < kWordBits) {
      reference_words |= uint64_t{1} << word;
    } else {
      mark(word_at(&slot), 1);
    }
  });
  mark(word_at(frame.sp), reference_words);

  const Ref* root = nullptr;
  if (frame.code->kind == CodeKind::kCompiled) {
    root = TRY(anchor_of(thread, *frame.code->compiled));
  } else {
    for_each_code_root(frame, [&](const Ref* mirror) { root = mirror; });
  }
  keep(root);

  if (frame.code->kind == CodeKind::kInterpreter) interpreter_ = {frame.code->begin(), frame.code->end()};
  const size_t size = frame.caller_sp() - frame.sp;
  if (frame.code->kind != CodeKind::kNative && size <= kWordBits * sizeof(abi::Slot)) {
    const CallKey key = key_at(frame.sp);
    familiar_call(key) = {key, safepoint_count(), reference_words, root, size};
  }
  return {};
}

FrameSurvey::CallKey FrameSurvey::key_at(std::byte* sp) const {
  const Frame frame{sp, nullptr};
  if (frame.pc() < interpreter_.data() || frame.pc() > interpreter_.data() + interpreter_.size()) {
    return {frame.pc(), 0, 0};
  }
  const abi::InterpreterFrame& state = frame.interpreted();
  return {state.bcp, displacement_of(state.body), state.stack_depth};
}

std::byte* FrameSurvey::add_familiar(std::byte* sp) {
  for (const uint64_t now = safepoint_count();;) {
    const CallKey key = key_at(sp);
    const FamiliarCall& call = familiar_call(key);
    if (call.key != key || call.safepoint_count != now) return sp;
    if (call.reference_words != 0) mark(word_at(sp), call.reference_words);
    keep(call.code_root);
    sp += call.distance_to_caller;
  }
}

void FrameSurvey::finish(const Thread& thread, const std::byte* end_sp, uint32_t lock_base) {
  frame_words_ = word_at(end_sp);
  lock_base_ = lock_base;
  lock_count_ = thread.lock_top - lock_base;
  for (uint32_t i = 0; i < lock_count_; ++i) mark(frame_words_ + i, 1);
  reference_bits_.resize(bit_words(frame_words_ + lock_count_));
  reference_count_ = code_roots_.size();
  for (const uint64_t bits : reference_bits_) reference_count_ += std::popcount(bits);
}

StackChunk StackChunk::of(Ref continuation) {
  return StackChunk(get(continuation, fields.continuation_chunk));
}

Result<void> StackChunk::reserve(Thread& thread, Handle continuation, const FrameSurvey& survey) {
  const HandleScope scope(thread);
  Handle chunk(thread, get(*continuation, fields.continuation_chunk));
  if (!chunk) chunk = TRY(new_instance(thread, *classes.stack_chunk));
  TRY(fit_array(thread, chunk, fields.stack_chunk_words, classes.primitive_array(ValueType::kLong),
                kHeaderWords + survey.frame_words_ + survey.lock_count_ + survey.reference_bits_.size()));
  TRY(fit_array(thread, chunk, fields.stack_chunk_references, *classes.object_array,
                survey.reference_count_));
  if (!get(*continuation, fields.continuation_chunk)) set(*continuation, fields.continuation_chunk, *chunk);
  return {};
}

uint32_t StackChunk::frame_words() const { return object_ ? get(object_, fields.stack_chunk_word_count) : 0; }

StackChunk::Header& StackChunk::header() const {
  return *reinterpret_cast<Header*>(array_elements<abi::Slot>(get(object_, fields.stack_chunk_words)).data());
}

void StackChunk::store(const Thread& thread, const FrameSurvey& survey) const {
  header() = {nullptr, survey.lock_base_, survey.lock_count_};
  abi::Slot* const copy = words();
  abi::Slot* const locks = std::copy_n(survey.first_word_, survey.frame_words_, copy);
  std::memcpy(locks, thread.lock_stack + survey.lock_base_, survey.lock_count_ * sizeof(abi::LockEntry));
  std::copy(survey.reference_bits_.begin(), survey.reference_bits_.end(), locks + survey.lock_count_);

  const Ref references = get(object_, fields.stack_chunk_references);
  size_t next = 0;
  for_each_set_bit(survey.reference_bits_, [&](size_t word) {
    gc::store_element(references, next++, Ref(static_cast<uint32_t>(copy[word])));
  });
  for (const Ref* root : survey.code_roots_) gc::store_element(references, next++, gc::load_root(root));
  set(object_, fields.stack_chunk_word_count, static_cast<int32_t>(survey.frame_words_));
}

void StackChunk::load(abi::Slot* frames, abi::LockEntry* locks, uint32_t lock_base) const {
  const Header& saved = header();
  const size_t count = frame_words();
  const abi::Slot* const copy = words();
  std::copy_n(copy, count, frames);
  std::memcpy(static_cast<void*>(locks), copy + count, saved.lock_count * sizeof(abi::LockEntry));

  const Ref references = get(object_, fields.stack_chunk_references);
  size_t next = 0;
  for_each_set_bit({copy + count + saved.lock_count, bit_words(count + saved.lock_count)}, [&](size_t word) {
    const Ref object = gc::load_element(references, next++);
    if (word < count) {
      frames[word] = object.bits();
    } else {
      locks[word - count].object = object;
    }
  });
  if (lock_base != saved.lock_base) move_lock_bases(frames, count, lock_base - saved.lock_base);
}

void StackChunk::clear() const {
  const Ref references = get(object_, fields.stack_chunk_references);
  for (size_t i = array_length(references); i-- > 0;) {
    if (gc::load_element(references, i)) gc::store_element(references, i, Ref());
  }
  set(object_, fields.stack_chunk_word_count, 0);
}

}  // namespace bromo
