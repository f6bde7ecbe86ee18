#pragma once

#include <jni.h>

#include "runtime/thread.h"

namespace bromo {

// A local reference of the running native method, in a slot that it has deleted if there is one.
jobject new_local_reference(Thread& thread, Ref object);

}  // namespace bromo
