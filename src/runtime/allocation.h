#pragma once

#include <cstdint>
#include <span>

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// Runs no constructor and initialises no class. Registers a finalisable object with the finaliser.
Result<Handle> new_instance(Thread& thread, Class& type);
// `type` is the array's own class. Throws NegativeArraySizeException too.
Result<Handle> new_array(Thread& thread, Class& type, int32_t length);
Result<Handle> new_multi_array(Thread& thread, Class& type, std::span<const int32_t> lengths);
Result<Handle> new_byte_array(Thread& thread, std::span<const uint8_t> bytes);
// An object of any size, zero but for its header.
Result<Handle> new_object(Thread& thread, Class& type, size_t bytes);

// Object.clone(), with its CloneNotSupportedException.
Result<Handle> clone_object(Thread& thread, Handle object);
// System.arraycopy(), with all its checks.
Result<void> copy_array(Thread& thread, Handle from, int32_t from_index, Handle to, int32_t to_index,
                        int32_t count);

// Reaches no safepoint.
int32_t identity_hash(Thread& thread, Ref object);

}  // namespace bromo
