#pragma once

#include <span>

#include "jdk/entry.h"

namespace bromo {

// The native methods that no library of the JDK supplies.
std::span<const VmNative> object_natives();
std::span<const VmNative> perf_natives();
std::span<const VmNative> unsafe_natives();
std::span<const VmNative> unsafe_memory_natives();

}  // namespace bromo
