#pragma once

// The entries of methods that have no bytecode. Each is generated when first asked for; none of these
// functions reaches a safepoint.

#include "model/method.h"

namespace bromo::x64 {

// Throws whatever error made the method unfit to be selected.
const void* abstract_method_entry();

const void* handle_intrinsic_entry(HandleIntrinsic intrinsic);

// Makes native_wrapper() the method's entry, and goes there.
const void* unwrapped_native_entry();

// Calls the method's JNI function, binding it first if need be. Methods of one shape share a wrapper.
const void* native_wrapper(const Method& method);

}  // namespace bromo::x64
