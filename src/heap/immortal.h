#pragma once

// The boot image's objects lie at the bottom of the heap under every collector, outside -Xmx. They are never
// marked, moved or freed. A store into one dirties its card for good, and the slots on such cards are roots.

#include <cstdint>
#include <span>

#include "heap/memory.h"
#include "support/function_ref.h"

namespace bromo::gc {

// Not for null.
inline bool is_immortal(Ref object) { return object.bits() < kHeapStart; }

// The caller has mapped `bytes` of adjacent objects at heap_start(), which refer only to each other. Entry i
// of the table, which must stay valid, is the Ref of the object that covers the first byte of card i.
void adopt_immortal(size_t bytes, std::span<const uint32_t> first_object_of_card);
WordRange immortal_objects();

// Visits, once each, the slots that may refer to mortal objects.
void for_each_immortal_root(FunctionRef<void(Ref&)> visit);

// Of an object in any space. A Reference's `referent` and `discovered` are among them.
void for_each_reference_offset(Ref object, FunctionRef<void(size_t offset)> visit);

}  // namespace bromo::gc
