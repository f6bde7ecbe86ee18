#pragma once

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Keeps `object` alive for as long as `owner` is loaded, and no longer.
Result<void> retain(Thread& thread, Class& owner, Handle object);

// The same, and returns a root slot through which metadata and generated code can read it.
Result<Ref*> new_class_root(Thread& thread, Class& owner, Handle object);

}  // namespace bromo
