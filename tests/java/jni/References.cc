#include <jni.h>

#include <algorithm>
#include <thread>

#define NATIVE(type, name, ...) \
  extern "C" JNIEXPORT type Java_References_##name(JNIEnv* env, jclass self __VA_OPT__(, ) __VA_ARGS__)

namespace {

void run(JNIEnv* env, jobject action) {
  env->CallVoidMethod(action, env->GetMethodID(env->GetObjectClass(action), "run", "()V"));
}

}  // namespace

// As in a walk along a list, the reference that is deleted is never the newest.
NATIVE(jint, walk, jint steps) {
  jintArray previous = env->NewIntArray(1);
  jint count = 0;
  for (jint i = 0; i < steps; ++i) {
    jintArray next = env->NewIntArray(4);
    if (next == nullptr) return -1;
    env->GetIntArrayRegion(previous, 0, 1, &count);
    ++count;
    env->SetIntArrayRegion(next, 0, 1, &count);
    env->DeleteLocalRef(previous);
    previous = next;
  }
  return count;
}

NATIVE(jobject, churnFrames, jint frames) {
  jobject kept = nullptr;
  for (jint i = 0; i < frames && !env->ExceptionCheck(); ++i) {
    env->DeleteLocalRef(kept);
    if (env->PushLocalFrame(2) != JNI_OK) return nullptr;
    env->NewByteArray(500);
    kept = env->PopLocalFrame(env->NewByteArray(1000));
  }
  return kept;
}

// Leaves a free slot in this frame, which a nested native call must not take.
NATIVE(void, deleteThenRun, jobject action) {
  jmethodID method = env->GetMethodID(env->GetObjectClass(action), "run", "()V");
  env->DeleteLocalRef(env->NewByteArray(1));
  env->CallVoidMethod(action, method);
}

NATIVE(void, touch, jobject object) { env->NewLocalRef(object); }

NATIVE(jobject*, hold, jobject object, jboolean weak) {
  return new jobject(weak ? env->NewWeakGlobalRef(object) : env->NewGlobalRef(object));
}

NATIVE(jobject, read, jobject* reference) {
  return env->IsSameObject(*reference, nullptr) ? nullptr : env->NewLocalRef(*reference);
}

NATIVE(void, release, jobject* reference, jboolean weak) {
  weak ? env->DeleteWeakGlobalRef(*reference) : env->DeleteGlobalRef(*reference);
  delete reference;
}

NATIVE(jint, kinds, jobject local) {
  return 100 * env->GetObjectRefType(local) + 10 * env->GetObjectRefType(env->NewGlobalRef(local)) +
         env->GetObjectRefType(env->NewWeakGlobalRef(local));
}

NATIVE(jboolean, incrementInPlace, jintArray array) {
  const jsize length = env->GetArrayLength(array);
  jboolean is_copy = JNI_TRUE;
  auto* counters = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, &is_copy));
  std::for_each_n(counters, length, [](jint& counter) { ++counter; });
  env->ReleasePrimitiveArrayCritical(array, counters, 0);
  return !is_copy;
}

NATIVE(jboolean, runOnNativeThread, jobject action, jboolean daemon) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  if (vm->DetachCurrentThread() == JNI_OK) return JNI_FALSE;  // This thread has Java frames.
  jobject shared = env->NewGlobalRef(action);
  bool worked = false;
  std::thread([&] {
    void* own = nullptr;
    JavaVMAttachArgs arguments{JNI_VERSION_24, const_cast<char*>("native"), nullptr};
    if (vm->GetEnv(&own, JNI_VERSION_24) != JNI_EDETACHED) return;
    if ((daemon ? vm->AttachCurrentThreadAsDaemon(&own, &arguments)
                : vm->AttachCurrentThread(&own, &arguments)) != JNI_OK)
      return;
    run(static_cast<JNIEnv*>(own), shared);
    // With no Java frame, the system class loader is asked.
    const bool found = static_cast<JNIEnv*>(own)->FindClass("References") != nullptr;
    worked = vm->DetachCurrentThread() == JNI_OK && found;
  }).join();
  env->DeleteGlobalRef(shared);
  return worked;
}
