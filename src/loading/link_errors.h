#pragma once

// Errors that running code meets, with HotSpot's messages.

#include <string>

#include "model/method.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// For a call that arrived at an abstract Method: AbstractMethodError, or whatever else made selection fail.
Thrown throw_selection_error(Thread& thread, const Class& receiver, Method& selected);
Thrown throw_missing_interface(Thread& thread, const Class& receiver, const Class& interface);
Thrown throw_class_cast(Thread& thread, const Class& actual, const Class& wanted);
Thrown throw_array_store(Thread& thread, const Class& actual);

// "p.C is in unnamed module of loader 'app'"; for two classes, the joint form where they share a module.
std::string describe_origin(const Class& type);
std::string describe_origins(const Class& first, const Class& second);

}  // namespace bromo
