#include "runtime/threads.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <string>
#include <vector>

#include "jdk/entry.h"
#include "jdk/natives/objects.h"
#include "loading/library_objects.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/monitors.h"
#include "runtime/parking.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"

namespace bromo {

JVM_EXPORT void JVM_StartThread(JNIEnv* env, Handle java_thread) {
  Entry<start_java_thread>::call(env, java_thread);
}

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv* env) {
  return enter(env, [](Thread& thread) { return thread.java_thread; });
}

JVM_EXPORT jobject JVM_CurrentCarrierThread(JNIEnv* env) {
  return enter(env, [](Thread& thread) { return thread.carrier_thread; });
}

JVM_EXPORT void JVM_SetCurrentThread(JNIEnv* env, jobject /*carrier*/, Handle java_thread) {
  enter(env, [&](Thread& thread) { thread.java_thread = *java_thread; });
}

JVM_EXPORT jobject JVM_GetAllThreads(JNIEnv* env) {
  return enter(env, [](Thread& thread) {
    std::vector<Handle> threads;
    stop_the_world([&](const gc::WorldStopped& world) {
      for (const Thread* other : platform_threads(world)) threads.emplace_back(thread, other->carrier_thread);
    });
    return new_array_of(thread, *library::classes.thread, threads.size(),
                        [&](size_t i) { return threads[i]; });
  });
}

// The library counts up from here itself. The first thread is number 3.
JVM_EXPORT jlong JVM_GetNextThreadIdOffset() {
  static constinit std::atomic<int64_t> next_thread_id = 4;
  return reinterpret_cast<jlong>(&next_thread_id);
}

JVM_EXPORT void JVM_Yield() { sched_yield(); }

JVM_EXPORT void JVM_SleepNanos(JNIEnv* env, jclass /*type*/, jlong nanos) {
  enter(env, [&](Thread& thread) -> Result<void> {
    if (nanos < 0)
      return throw_message(thread, kIllegalArgumentException, "nanosecond timeout value out of range");
    return sleep(thread, nanos);
  });
}

JVM_EXPORT void JVM_Interrupt(JNIEnv* env, Handle java_thread) {
  enter(env, [&](Thread&) {
    if (Thread* target = thread_of(*java_thread)) wake(*target);
  });
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*type*/, Handle object) {
  return enter(env, [&](Thread& thread) -> Result<bool> {
    if (!object) return throw_new(thread, kNullPointerException);
    return holds_monitor(thread, *object);
  });
}

// Linux lets no ordinary process raise a priority again, so priorities are only recorded.
JVM_EXPORT void JVM_SetThreadPriority(JNIEnv* env, Handle java_thread, jint priority) {
  enter(env, [&](Thread&) {
    if (const Ref holder = get(*java_thread, library::fields.thread_holder)) {
      set(holder, library::fields.thread_holder_priority, priority);
    }
  });
}

JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, Handle java_thread, Handle name) {
  constexpr size_t kLongestName = 15;
  enter(env, [&](Thread& thread) {
    if (*java_thread != thread.carrier_thread) return;
    pthread_setname_np(pthread_self(), string_text(*name).substr(0, kLongestName).c_str());
  });
}

JVM_EXPORT jobject JVM_ScopedValueCache(JNIEnv* env) {
  return enter(env, [](Thread& thread) { return thread.scoped_value_cache; });
}

JVM_EXPORT void JVM_SetScopedValueCache(JNIEnv* env, jclass /*type*/, Handle cache) {
  enter(env, [&](Thread& thread) { thread.scoped_value_cache = *cache; });
}

// Passing the object to a native method is all that it takes.
JVM_EXPORT void JVM_EnsureMaterializedForStackWalk_func(JNIEnv* /*env*/, jobject /*object*/) {}

}  // namespace bromo
