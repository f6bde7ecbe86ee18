#pragma once

// Where a frame holds references, and what it keeps alive besides. Nothing here reaches a safepoint.

#include "heap/heap.h"
#include "runtime/stack_walk.h"
#include "support/function_ref.h"

namespace bromo {

// Hashes an address in code or bytecode, one to one. The high bits are the best.
inline uint64_t scatter(const uint8_t* pc) { return reinterpret_cast<uintptr_t>(pc) * 0x9e3779b97f4a7c15; }

void for_each_reference(const Frame& frame, FunctionRef<void(Ref&)> visit);

// The weak root slots of the classes and objects that its code needs. Some may hold null.
void for_each_code_root(const Frame& frame, FunctionRef<void(const Ref*)> visit);

// Classes may have been unloaded, so their methods' addresses may come to mean others.
void forget_frame_maps(const gc::WorldStopped& world);

}  // namespace bromo
