#pragma once

// What the rest of the VM tells agents, in the order of its life. A Thread here is running.

#include <jni.h>

#include <string>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo::jvmti {

// Opens the libraries that the options name, and runs their Agent_OnLoad. The error is text for the user.
Result<void, std::string> load_agents(const std::string& java_home);
// Modules are defined, and any class of the library may be loaded.
void announce_start(Thread& thread);
// The program is about to run. This is where a Java agent's premain is called.
void announce_initialization(Thread& thread);
// The shutdown hooks have run. Only the first call counts.
void announce_death(Thread& thread);

// Between the last two.
bool is_live();

// Whether GetEnv is being asked for JVMTI, and its answer.
bool is_jvmti_version(jint version);
jint get_environment(void** environment, jint version);

}  // namespace bromo::jvmti
