#pragma once

// The list of threads that safepoints stop. Private to runtime/.

#include <cstddef>
#include <span>

#include "runtime/thread.h"

namespace bromo {

// While it is held no safepoint can begin, and only its holder changes the list. Taking it is a safepoint.
class RegistryLock {
 public:
  RegistryLock();
  ~RegistryLock();
  RegistryLock(const RegistryLock&) = delete;
};

// The caller holds the lock, or has stopped the world.
std::span<Thread* const> registered_threads();

// A blank thread, not running, with a lock stack to suit `stack_size`. Null if there is no memory for it.
Thread* register_thread(const RegistryLock& lock, size_t stack_size);
void unregister_thread(const RegistryLock& lock, Thread& thread);

}  // namespace bromo
