#pragma once

#include <string>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// -XX:DumpBootImage, once the module system is up: does ahead what most programs would do.
Result<void> warm_up_library(Thread& thread, const std::string& java_home);

// Writes the image and ends the process, since what is left of the library cannot run.
[[noreturn]] void write_image_and_exit(const std::string& java_home);

}  // namespace bromo
