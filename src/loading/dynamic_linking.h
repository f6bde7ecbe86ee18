#pragma once

// The constants and calls that java.lang.invoke links for the VM. resolution.cc publishes the results,
// settles races between threads and remembers failures.

#include <cstdint>
#include <string_view>

#include "model/constant_pool.h"
#include "model/method.h"
#include "runtime/java_calls.h"

namespace bromo {

struct CallLinkage {
  Method* adapter;  // Its class is initialised, and a handle in the caller's scope keeps it loaded.
  Handle appendix;  // May be null.
};

// `index` is that of an InvokeDynamic constant.
Result<CallLinkage> link_call_site(Thread& thread, ConstantPool& pool, uint16_t index);
// MethodHandle.invoke and invokeExact, and VarHandle's access modes.
Result<CallLinkage> link_polymorphic_call(Thread& thread, Class& caller, Class& named, std::string_view name,
                                          std::string_view descriptor);

// With a null accessor, the boot loader finds the classes and access is not checked.
Result<Handle> make_method_type(Thread& thread, Class* accessor, std::string_view descriptor);
Result<Handle> make_method_handle(Thread& thread, ConstantPool& pool, uint16_t index);
// Unboxed, if the constant's type is primitive.
Result<JavaValue> compute_dynamic_constant(Thread& thread, ConstantPool& pool, uint16_t index);

// For the generic declaration of invokeBasic or a linkTo method, the Method that serves calls with this
// descriptor, once erased. Null for any other method. Reaches no safepoint.
Method* find_handle_intrinsic(Method& generic, std::string_view descriptor);

}  // namespace bromo
