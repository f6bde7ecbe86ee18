#pragma once

#include <string>

#include "compiler/backend/lir.h"

namespace bromo::compiler::lir {

// The first fault in an allocated function, or an empty string.
std::string find_allocation_fault(const Function& function);

}  // namespace bromo::compiler::lir
