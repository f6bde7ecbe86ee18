#pragma once

#include "support/function_ref.h"

namespace bromo {

// Turns implicit null checks into exceptions, and real crashes into a report with Java frames.
void install_fault_handlers();

// Runs C++ that touches memory which a file may no longer back. Returns false if it met a bus error.
// `access` must hold nothing that needs a destructor.
bool guard_mapped_access(FunctionRef<void()> access);

}  // namespace bromo
