#pragma once

// The JDK's modules that belong to the platform and application loaders. Those loaders would read a class
// from the run-time image, so the VM does that for them and runs no Java for each class.

#include <string_view>

#include "model/class.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Null unless the class is in such a module.
Result<Class*> find_in_image_module(Thread& thread, std::string_view name);
// The same, if it is loaded.
Class* find_loaded_in_image_module(std::string_view name);

// Whether these are the very bytes of a class in the run-time image, which the JDK's build has verified.
bool is_image_class(const Class& type);

}  // namespace bromo
