#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/lir.h"
#include "compiler/backend/liveness.h"

namespace bromo::compiler::lir {

// Gives a slot to each value marked in `needs_slot`, and returns the slots by value. Values that are never
// live together may share one, and a phi shares with its inputs where it can. Also lists, for each
// safepoint, the slots that hold references.
std::vector<uint32_t> assign_frame_slots(Function& function, const Liveness& liveness,
                                         const std::vector<uint8_t>& needs_slot);

}  // namespace bromo::compiler::lir
