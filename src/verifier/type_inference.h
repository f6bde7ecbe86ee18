#pragma once

#include "classfile/class_file.h"
#include "verifier/method_verifier.h"

namespace bromo::verifier {

// Verification by type inference (JVMS 4.10.2), for code without stack maps. Each call of a subroutine is
// analysed on its own, so the locals that it leaves alone keep their caller's types.
Status infer_types(MethodVerifier& verifier, const classfile::MethodInfo& method);

}  // namespace bromo::verifier
