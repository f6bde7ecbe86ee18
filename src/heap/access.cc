#include "heap/access.h"

#include <cstring>

#include "heap/cards.h"
#include "heap/snapshot.h"

namespace bromo::gc {
namespace {

std::atomic<Ref>& shared_slot(Ref object, size_t offset) {
  return raw_field<std::atomic<Ref>>(object, offset);
}

std::atomic<Ref>& slot_to_overwrite(Ref object, size_t offset) {
  log_overwritten(object, {slot_at(object, offset), 1});
  return shared_slot(object, offset);
}

Ref peek_referent(Ref reference) { return load_ref(reference, library::fields.reference_referent.offset); }

void dirty_cards(const Ref* first, size_t count) {
  std::atomic_thread_fence(std::memory_order_release);
  fill_cards({position_of(first), position_of(first + count - 1) + 1}, kDirtyCard);
}

// Unlike memmove, never tears a reference that another thread reads or writes.
void move_slots(const Ref* from, Ref* to, size_t count) {
  using Four [[gnu::vector_size(16), gnu::aligned(4)]] = uint32_t;
  const auto move_four = [&](size_t i) {
    *reinterpret_cast<volatile Four*>(to + i) = *reinterpret_cast<const volatile Four*>(from + i);
  };
  const auto move_one = [&](size_t i) {
    *reinterpret_cast<volatile uint32_t*>(to + i) = *reinterpret_cast<const volatile uint32_t*>(from + i);
  };
  if (to < from) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) move_four(i);
    for (; i < count; ++i) move_one(i);
  } else {
    for (; count >= 4; count -= 4) move_four(count - 4);
    for (; count > 0; --count) move_one(count - 1);
  }
}

}  // namespace

void store_ref(Ref object, size_t offset, Ref value) {
  slot_to_overwrite(object, offset).store(value, std::memory_order_release);
  dirty_card(slot_at(object, offset));
}

Ref exchange_ref(Ref object, size_t offset, Ref value) {
  const Ref found = slot_to_overwrite(object, offset).exchange(value);
  dirty_card(slot_at(object, offset));
  return found;
}

Ref compare_and_exchange_ref(Ref object, size_t offset, Ref expected, Ref value) {
  if (slot_to_overwrite(object, offset).compare_exchange_strong(expected, value))
    dirty_card(slot_at(object, offset));
  return expected;
}

void copy_elements(Ref from, size_t from_index, Ref to, size_t to_index, size_t count) {
  if (count == 0) return;
  Ref* target = slot_at(to, element_offset(to_index));
  log_overwritten(to, {target, count});
  move_slots(slot_at(from, element_offset(from_index)), target, count);
  dirty_cards(target, count);
}

void copy_object(Ref from, Ref to) {
  const size_t bytes = object_size(from, class_of(from)) - header::kSize;
  if (bytes == 0) return;
  // Both are 8-byte aligned, so memcpy moves whole words.
  std::memcpy(to.address() + header::kSize, from.address() + header::kSize, bytes);
  dirty_cards(slot_at(to, header::kSize), bytes / sizeof(Ref));
}

Ref load_referent(Ref reference) {
  const Ref referent = peek_referent(reference);
  log_reference(referent);
  return referent;
}

Ref load_root(const Ref* slot) {
  const Ref object = std::atomic_ref(*const_cast<Ref*>(slot)).load(std::memory_order_acquire);
  log_reference(object);
  return object;
}

bool refers_to(Ref reference, Ref object) { return peek_referent(reference) == object; }

void clear_referent(Ref reference) {
  shared_slot(reference, library::fields.reference_referent.offset).store(Ref(), std::memory_order_release);
}

}  // namespace bromo::gc
