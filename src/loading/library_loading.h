#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/thread.h"

namespace bromo {

void install_class_services();

// Loads the classes of model/library.h and finds their fields.
// A library that is not the one expected is a fatal error.
void load_library_classes(Thread& thread);

// Until java.lang.Class is laid out, classes get no mirror.
bool is_loading_library();

// Gives a class its special traits, if it has any, and returns the types of its hidden fields.
std::vector<ValueType> adapt_library_class(Class& type);

void make_primitive_classes(Thread& thread);

}  // namespace bromo
