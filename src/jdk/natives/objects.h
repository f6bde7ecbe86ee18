#pragma once

// Small services that several families of entry points share.

#include <cstdint>
#include <string_view>
#include <vector>

#include "heap/heap.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Initialises the class and allocates an instance, unless the class can have none. Runs no constructor.
Result<Handle> allocate_instance(Thread& thread, Class& type);

// A ByteBuffer over memory that it does not own.
Result<Handle> new_direct_buffer(Thread& thread, void* address, int64_t capacity);

bool is_virtual_thread(Ref object);
// The threads that run a live java.lang.Thread, other than a virtual one.
std::vector<Thread*> platform_threads(const gc::WorldStopped& world);

// Reaches no safepoint: a class that is not loaded has no instances.
bool is_instance_of_boot_class(Ref object, std::string_view name);

}  // namespace bromo
