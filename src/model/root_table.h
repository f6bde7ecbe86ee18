#pragma once

#include <span>

#include "model/ref.h"
#include "support/function_ref.h"

namespace bromo {

// Slots outside the heap that collectors update, at fixed addresses below the base. All of this is
// thread-safe and reaches no safepoint, but the caller must be running, not in native code.
//
// A weak slot is cleared once its object is beyond finalisation, as for a phantom reference. A young
// collection may treat weak slots as strong. C++ reads them with gc::load_root().
enum class RootStrength : uint8_t { kStrong, kWeak };

Ref* new_root(RootStrength strength, Ref value);
void store_root(Ref* slot, Ref value);
void free_root(Ref* slot);

// For the boot image: its strong slots are the first `count`, which the caller has mapped. They hold only
// immortal objects, so young collections pass over them until they are stored to.
void adopt_strong_roots(size_t count);

// For collectors and the image's writer, while the world is stopped. Free slots hold null.
std::span<Ref> all_roots(RootStrength strength);
// Visits the runs of slots that were stored to, and forgets those for which `visit` returns false.
void visit_changed_roots(FunctionRef<bool(std::span<Ref>)> visit);

}  // namespace bromo
