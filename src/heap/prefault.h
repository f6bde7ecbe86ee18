#pragma once

#include "heap/memory.h"

namespace bromo::gc {

// Has a spare processor touch these pages soon, so that the thread which needs them does not wait while the
// system zeroes them. Their contents stay as they are. Does nothing on a single processor.
void prefault(WordRange range);

}  // namespace bromo::gc
