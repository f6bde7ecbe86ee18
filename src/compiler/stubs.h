#pragma once

namespace bromo::compiler {

// Fills the rows of compiler_entries.h that are not runtime calls.
void generate_stubs();

}  // namespace bromo::compiler
