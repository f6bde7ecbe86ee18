#pragma once

// The boot image holds quick code for the library's common methods. It is compiled while most classes are not
// initialised, so it checks for that where it must, and it profiles like any quick code. Metadata keeps its
// addresses, so nothing is relocated.

#include <span>
#include <string>

#include "model/method.h"
#include "runtime/thread.h"

namespace bromo::cache {

// Compiles the methods, and indexes their code in metadata. Returns the code, for the image file.
std::string compile_and_save(Thread& thread, std::span<Method* const> methods);

// At a method's first call: if it has saved code, lets it become warm after only a few more.
void hasten_if_saved(Method& method);

// For a warm method. The code is offered once, and is turned down if its assumptions do not hold.
bool install_saved_code(Method& method);

}  // namespace bromo::cache
