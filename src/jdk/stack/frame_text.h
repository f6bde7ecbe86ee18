#pragma once

#include <string>

#include "jdk/stack/stack_trace.h"

namespace bromo {

// "java.lang.Thread.run(java.base@25/Thread.java:1474)", made without touching the heap.
std::string describe_frame(TracePoint point);

}  // namespace bromo
