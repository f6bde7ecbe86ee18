#pragma once

// The boot image holds quick code for the library's common methods. It is compiled while most classes are not
// initialised, so it checks for that where it must, and it profiles like any quick code. Metadata keeps its
// addresses, so nothing is relocated.

#include <span>

#include "model/method.h"
#include "runtime/thread.h"

namespace bromo::cache {

// Compiles the methods, and moves their code into metadata.
void compile_and_save(Thread& thread, std::span<Method* const> methods);

// Makes the saved code the method's entry, if there is some and its assumptions hold. Reaches no safepoint.
void install_saved_code(Method& method);

}  // namespace bromo::cache
