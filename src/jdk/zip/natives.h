#pragma once

#include <span>

#include "jdk/entry.h"

namespace bromo {

// Faster forms of those natives of java.util.zip that loading from a jar spends its time in.
std::span<const VmNative> zip_natives();

}  // namespace bromo
