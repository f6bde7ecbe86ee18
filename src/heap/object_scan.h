#pragma once

// Where an object's references lie.

#include <algorithm>
#include <bit>
#include <span>

#include "heap/access.h"
#include "heap/memory.h"
#include "model/library.h"
#include "model/object.h"

namespace bromo::gc {

inline Word object_words(Ref object, const Class& type) { return words_in(object_size(object, type)); }
inline WordRange extent_of(Ref object) {
  return {object.bits(), object.bits() + object_words(object, class_of(object))};
}

inline Ref* slot_at(Ref object, size_t offset) { return &raw_field<Ref>(object, offset); }
// Reads a slot just once, as the program may be changing it.
inline Ref load_slot(const Ref* slot) { return Ref(*reinterpret_cast<const volatile uint32_t*>(slot)); }
inline Ref* referent_slot(Ref reference) {
  return slot_at(reference, library::fields.reference_referent.offset);
}

// Its reference mask says all there is to say about it.
inline bool is_plain(const Class& type) {
  return type.kind == ObjectKind::kInstance && !type.has_far_references;
}

template <typename Visit>
[[gnu::always_inline]] inline void for_each_masked_slot(std::byte* object, uint64_t mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(reinterpret_cast<Ref*>(object) + std::countr_zero(mask));
}

// Visits every slot of an object of any kind, except a Reference's referent.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_strong_slot(Ref object, const Class& type, Visit&& visit) {
  if (type.is_array()) {
    if (type.kind == ObjectKind::kReferenceArray) {
      for (Ref& element : array_elements<Ref>(object)) visit(&element);
    }
    return;
  }
  for_each_masked_slot(object.address(), type.reference_mask, visit);
  if (is_plain(type)) return;
  for (const uint32_t offset : type.far_references) visit(slot_at(object, offset));
  if (type.kind == ObjectKind::kReference) {
    visit(slot_at(object, library::fields.reference_discovered.offset));
  } else if (type.kind == ObjectKind::kMirror) {
    const uint32_t count = raw_field<uint32_t>(object, mirror_layout::kStaticReferencesOffset);
    for (Ref& field : std::span(slot_at(object, type.instance_size), count)) visit(&field);
  }
}

template <typename Visit>
[[gnu::always_inline]] inline void for_each_slot(Ref object, const Class& type, Visit&& visit) {
  for_each_strong_slot(object, type, visit);
  if (type.kind == ObjectKind::kReference) visit(referent_slot(object));
}

// The elements of a reference array that lie within `range`.
inline std::span<Ref> elements_within(Ref array, WordRange range) {
  const std::span<Ref> all = array_elements<Ref>(array);
  Ref* begin = std::max(all.data(), reinterpret_cast<Ref*>(address_at(range.begin)));
  Ref* end = std::min(all.data() + all.size(), reinterpret_cast<Ref*>(address_at(range.end)));
  return {begin, std::max(begin, end)};
}

// A part of a reference array, packed into one odd work item. Slices bound a trace's stack and can be stolen.
class ArraySlice {
 public:
  static constexpr size_t kLength = 512;

  static size_t count(Ref array) {
    return (static_cast<size_t>(array_length(array)) + kLength - 1) / kLength;
  }
  static uint64_t item(Ref array, size_t index) { return uint64_t{array.bits()} << 32 | index << 1 | 1; }
  static bool is_slice(uint64_t item) { return (item & 1) != 0; }

  static Ref array(uint64_t item) { return ref_at(item >> 32); }
  static std::span<Ref> elements(uint64_t item) {
    const std::span<Ref> rest = array_elements<Ref>(array(item)).subspan((item & UINT32_MAX) / 2 * kLength);
    return rest.first(std::min(rest.size(), kLength));
  }
};

}  // namespace bromo::gc
