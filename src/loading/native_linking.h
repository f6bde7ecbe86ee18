#pragma once

#include <string_view>

#include "model/method.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Finds a native method's function by its JNI names, stores it in the method's body and returns it.
Result<const void*> bind_native_method(Thread& thread, Method& method);

// Tried first for the boot loader's classes: the natives that the VM itself supplies. Null if it has none.
extern const void* (*find_vm_native)(const Method& method);

// libjava, which is opened before any Java runs.
void set_java_library(void* handle);
const void* find_in_java_library(const char* symbol);

}  // namespace bromo
