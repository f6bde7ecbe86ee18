#pragma once

#include <span>

#include "jdk/entry.h"

namespace bromo {

// The native methods behind java.lang.foreign.
std::span<const VmNative> linker_natives();
std::span<const VmNative> arena_natives();

}  // namespace bromo
