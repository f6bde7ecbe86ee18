// Object, String, System.arraycopy and java.lang.ref.

#include "heap/access.h"
#include "heap/heap.h"
#include "jdk/natives/tables.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "runtime/parking.h"
#include "runtime/strings.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

jint hash_code(Thread& thread, Handle object) { return object ? identity_hash(thread, *object) : 0; }
Result<void> notify_any(Thread& thread, Handle object) { return notify_one(thread, *object); }
Result<void> notify_every(Thread& thread, Handle object) { return notify_all(thread, *object); }

constexpr std::string_view kObject = "java/lang/Object";
constexpr VmNative kNatives[] = {
    native<hash_code>(kObject, "hashCode"),
    native<clone_object>(kObject, "clone"),
    native<notify_any>(kObject, "notify"),
    native<notify_every>(kObject, "notifyAll"),
};

}  // namespace

std::span<const VmNative> object_natives() { return kNatives; }

JVM_EXPORT jint JVM_IHashCode(JNIEnv* env, Handle object) { return Entry<hash_code>::call(env, object); }

JVM_EXPORT jobject JVM_InternString(JNIEnv* env, Handle string) {
  return enter(env, [&](Thread& thread) { return intern_string(thread, string); });
}

JVM_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*system*/, Handle from, jint from_index, Handle to,
                              jint to_index, jint count) {
  Entry<copy_array>::call(env, from, from_index, to, to_index, count);
}

JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, Handle reference, Handle object) {
  return enter(env, [&](Thread&) { return gc::refers_to(*reference, *object); });
}

JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, Handle reference, Handle object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_EXPORT void JVM_ReferenceClear(JNIEnv* env, Handle reference) {
  enter(env, [&](Thread&) { gc::clear_referent(*reference); });
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  return enter(env, [](Thread&) { return gc::has_pending_references(); });
}

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  return enter(env, [](Thread&) { return gc::take_pending_references(); });
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) { enter(env, wait_for_pending_references); }

JVM_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv* /*env*/) { return vm_options().finalization; }

// Only Flight Recorder listens for this.
JVM_EXPORT void JVM_ReportFinalizationComplete(JNIEnv* /*env*/, jobject /*object*/) {}

}  // namespace bromo
