#pragma once

#include <span>

namespace bromo {

struct VmNative;

// The natives of MethodHandleNatives, and those of MethodHandle that only reflection can reach.
std::span<const VmNative> method_handle_natives();

}  // namespace bromo
