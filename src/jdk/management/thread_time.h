#pragma once

#include <cstdint>

#include "runtime/thread.h"

namespace bromo::management {

// The processor time that a live thread has used, or -1 if the system does not say.
int64_t cpu_nanos(const Thread& thread, bool with_system_time);

}  // namespace bromo::management
