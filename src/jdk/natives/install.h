#pragma once

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Hands the JNI function table and the VM's own natives to the earlier layers.
void install_jni();

// Starts the thread that runs Java's signal handlers and answers SIGQUIT with a thread dump.
Result<void> start_signal_dispatcher(Thread& thread);

}  // namespace bromo
