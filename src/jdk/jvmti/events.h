#pragma once

// Private to jdk/jvmti/.

#include "runtime/thread.h"

namespace bromo::jvmti {

// From now on loading and threads report to the environments.
void install_hooks();

void post_vm_start(Thread& thread);
void post_vm_init(Thread& thread);
void post_vm_death(Thread& thread);
void post_thread_start(Thread& thread);

// In the libraries of the agents; null if none has it.
const void* find_agent_symbol(const char* name);

}  // namespace bromo::jvmti
