#pragma once

// Conversions between the VM's members and the objects of java.lang.reflect.

#include "model/field.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

// A new Method, or a Constructor for <init> and <clinit>. These load the classes that the descriptor names.
Result<Handle> reflect_method(Thread& thread, Method& method);
Result<Handle> reflect_field(Thread& thread, Field& field);

// `executable` is a Method or a Constructor. Neither reaches a safepoint or initialises a class.
Method& reflected_method(Ref executable);
Field& reflected_field(Ref field);

}  // namespace bromo
