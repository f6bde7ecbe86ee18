#include "runtime/virtual_threads.h"

#include "jdk/entry.h"

namespace bromo {

JVM_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }

// Continuation's native methods have stubs of their own; see x64/continuation_stubs.h.
JVM_EXPORT void JVM_RegisterContinuationMethods() {}

JVM_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv* env) { return enter(env, take_unblocked); }

// Events for debuggers and flight recordings, to which nothing listens.
JVM_EXPORT void JVM_VirtualThreadDisableSuspend() {}
JVM_EXPORT void JVM_VirtualThreadEnd() {}
JVM_EXPORT void JVM_VirtualThreadMount() {}
JVM_EXPORT void JVM_VirtualThreadPinnedEvent() {}
JVM_EXPORT void JVM_VirtualThreadStart() {}
JVM_EXPORT void JVM_VirtualThreadUnmount() {}

}  // namespace bromo
