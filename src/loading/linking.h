#pragma once

#include "model/class.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Verifies and prepares the class and its supertypes, if that has not been done.
Result<void> link_class(Thread& thread, Class& type);

// JVMS 5.5. Also returns at once to the thread that is initialising the class.
Result<void> initialize_class_slow(Thread& thread, Class& type);
inline Result<void> initialize_class(Thread& thread, Class& type) {
  return type.is_initialized() ? Result<void>() : initialize_class_slow(thread, type);
}

}  // namespace bromo
