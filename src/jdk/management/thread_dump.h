#pragma once

#include <string>

#include "runtime/thread.h"

namespace bromo::management {

// Every platform thread's stack and locks, then any deadlocks, in the form that tools for HotSpot's dumps
// read. Allocates nothing in the heap and runs no Java code.
std::string dump_threads(Thread& thread);

}  // namespace bromo::management
