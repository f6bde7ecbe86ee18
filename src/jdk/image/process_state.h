#pragma once

// The library's state that belongs to one process, and so may not stay in a boot image.

#include <string>

#include "runtime/thread.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Takes it out, just before the image is written. Fails if a class has been initialised that must not be.
Result<void, std::string> forget_process_state();

// Keeps the compiler, while `compile` runs, from taking those static finals for constants that each start
// sets.
void with_process_state_variable(FunctionRef<void()> compile);

// Makes it anew, in place of the first two phases of the library's start.
Result<void> recreate_process_state(Thread& thread);

// The names, one to a line, that initialisers may have looked up as system properties and will not look up
// again.
std::string frozen_property_names();

}  // namespace bromo
