#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace bromo::classfile {

// Says what the instruction at `bci` could not do and what was null, as in
//   Cannot invoke "String.length()" because "this.name" is null
// There is no message for an instruction that dereferences nothing, or that constructs the exception itself.
std::optional<std::string> null_pointer_message(const ClassFile& file, const MethodInfo& method,
                                                const Code& code, uint32_t bci);

}  // namespace bromo::classfile
