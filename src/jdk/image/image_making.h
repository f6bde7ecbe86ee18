#pragma once

#include <string>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// -XX:DumpBootImage, once the module system is up: does ahead what most programs would do, and writes the
// image. That ends the process, since what is left of the library cannot run. So it returns only if something
// threw.
Thrown write_image_and_exit(Thread& thread, const std::string& java_home);

}  // namespace bromo
