#pragma once

#include <cstdint>

#include "compiler/front.h"

namespace bromo {
class Thread;
}

namespace bromo::compiler {

enum class Outcome : uint8_t {
  kInstalled,
  kTryLater,  // The world changed meanwhile.
  kRefused,   // Another attempt would fare no better.
};

// Compiles and installs one method. `thread` is running, and holds the method's class alive.
Outcome compile(Thread& thread, const Request& request);

}  // namespace bromo::compiler
