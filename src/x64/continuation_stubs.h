#pragma once

#include "model/method.h"

namespace bromo::x64 {

// Generates the entry of a native method that freezes, thaws or pins frames, which a JNI function could not
// do. Null for any other method.
const void* continuation_stub(const Method& method);

}  // namespace bromo::x64
