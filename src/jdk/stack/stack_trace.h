#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/method_body.h"
#include "runtime/handle.h"
#include "runtime/stack_walk.h"
#include "support/result.h"

namespace bromo {

// A place in a method's code. It is valid for as long as the method's class is loaded.
struct TracePoint {
  Displacement body_displacement;
  uint32_t bci;

  static TracePoint of(const Activation& activation) {
    return {displacement_of(activation.body), activation.bci};
  }
  MethodBody& body() const { return *at_displacement<MethodBody>(body_displacement); }
  Method& method() const { return *body().method; }
};

// Whether traces leave its frames out.
bool is_hidden_in_traces(const Method& method);

// The distinct classes among the points' that could be unloaded.
std::vector<Class*> unloadable_classes(std::span<const TracePoint> points);

// Fills in a StackTraceElement.
Result<void> describe_trace_point(Thread& thread, Handle element, TracePoint point);
// A StackTraceElement[].
Result<Handle> new_stack_trace(Thread& thread, std::span<const TracePoint> points);

}  // namespace bromo
