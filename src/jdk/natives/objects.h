#pragma once

// Small services that several families of entry points share.

#include <cstdint>
#include <vector>

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Initialises the class and allocates an instance, unless the class can have none. Runs no constructor.
Result<Handle> allocate_instance(Thread& thread, Class& type);

// A ByteBuffer over memory that it does not own.
Result<Handle> new_direct_buffer(Thread& thread, void* address, int64_t capacity);

// The java.lang.Thread of every live platform thread.
std::vector<Handle> live_java_threads(Thread& thread);

}  // namespace bromo
