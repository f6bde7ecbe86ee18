#pragma once

// The one door through which C++ reads and writes references in the heap. Nothing here reaches a safepoint.

#include <cstddef>

#include "model/object.h"

namespace bromo::gc {

// The card of a slot is the byte at kCardRegion.start + (the slot's distance from the base >> kCardShift).
// A store to a field may mark the card of the object's header instead: Ref bits >> (kCardShift - kRefShift).
inline constexpr unsigned kCardShift = 9;
inline constexpr uint8_t kDirtyCard = 1;

// Loads acquire and stores release.
inline Ref load_ref(Ref object, size_t offset) {
  return raw_field<std::atomic<Ref>>(object, offset).load(std::memory_order_acquire);
}
void store_ref(Ref object, size_t offset, Ref value);
Ref exchange_ref(Ref object, size_t offset, Ref value);
Ref compare_and_exchange_ref(Ref object, size_t offset, Ref expected, Ref value);  // Returns what it found.

constexpr size_t element_offset(size_t index) { return array_base_offset(2) + index * sizeof(Ref); }
inline Ref load_element(Ref array, size_t index) { return load_ref(array, element_offset(index)); }
inline void store_element(Ref array, size_t index, Ref value) {
  store_ref(array, element_offset(index), value);
}

// The ranges may overlap. Types and bounds are the caller's business.
void copy_elements(Ref from, size_t from_index, Ref to, size_t to_index, size_t count);
// Copies all but the header into a new object of the same size.
void copy_object(Ref from, Ref to);

// Both keep the object alive during a concurrent trace.
Ref load_referent(Ref reference);
Ref load_root(const Ref* slot);
// Neither keeps the referent alive.
bool refers_to(Ref reference, Ref object);
void clear_referent(Ref reference);

}  // namespace bromo::gc
