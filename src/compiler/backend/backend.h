#pragma once

#include "compiler/backend/machine_code.h"
#include "compiler/front.h"
#include "compiler/ir/graph.h"
#include "support/result.h"

namespace bromo::compiler {

// Compiled code needs x86-64-v3: AVX2, BMI, FMA and LZCNT.
bool processor_is_supported();

// Lowers the graph, allocates registers and fills in `code`. Touches no Java object.
Result<void, Bailout> generate_code(const Request& request, Graph& graph, MachineCode& code);

}  // namespace bromo::compiler
