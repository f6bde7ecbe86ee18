// Local references are slots on the thread's handle stack; global and weak ones are root slots.
//
// Deleting a local reference nulls its slot and notes the hole, for the next reference that the same native
// frame makes. Nothing tells us when a native method returns, so a note may be stale. That is harmless: a
// null slot below the top of the stack is free, whoever left it.

#include <vector>

#include "jdk/jni/function_table.h"
#include "jdk/jni/local_references.h"
#include "model/root_table.h"
#include "runtime/exceptions.h"

namespace bromo {
namespace {

// Stacks grow down, and a thread with no Java frame is outside them all.
bool is_outside(const std::byte* frame, const std::byte* other) {
  return other != nullptr && (frame == nullptr || frame > other);
}

// Forgets the frames of native methods that returned without popping them.
void drop_abandoned_frames(Thread& thread) {
  while (!thread.jni_frames.empty() && thread.jni_frames.back() > thread.handle_top)
    thread.jni_frames.pop_back();
}

Ref* take_hole(Thread& thread) {
  while (!thread.jni_holes.empty()) {
    const auto [slot, native_frame] = thread.jni_holes.back();
    const bool is_free = slot < thread.handle_top && !*slot;
    // The holes of enclosing frames stay theirs, or the new reference would outlive its own frame.
    if (is_free && (is_outside(native_frame, thread.last_java_sp) ||
                    (!thread.jni_frames.empty() && slot < thread.jni_frames.back()))) {
      return nullptr;
    }
    thread.jni_holes.pop_back();
    if (is_free && native_frame == thread.last_java_sp) return slot;
  }
  return nullptr;
}

}  // namespace

jobject new_local_reference(Thread& thread, Ref object) {
  Ref* hole = object ? take_hole(thread) : nullptr;
  if (hole == nullptr) return to_jobject(Handle(thread, object));
  *hole = object;
  return to_jobject(Handle(hole));
}

namespace jni {
namespace {

constexpr jint kMaxLocalCapacity = 65536;

void delete_local(JNIEnv* env, jobject reference) {
  if (reference == nullptr) return;
  const NativeCaller caller(env);
  Thread& thread = caller.thread;
  Ref* slot = to_handle(reference).slot();
  if (kStrongRootRegion.contains(slot) || kWeakRootRegion.contains(slot)) return;
  *slot = Ref();
  if (slot < thread.handle_bottom || slot >= thread.handle_top) return;
  // More notes than slots means that some are stale; this bounds them for natives that only ever delete.
  const auto slots = static_cast<size_t>(thread.handle_top - thread.handle_bottom);
  if (thread.jni_holes.size() >= slots) thread.jni_holes.resize(slots - 1);
  thread.jni_holes.push_back({slot, thread.last_java_sp});
}

jint ensure_local_capacity(JNIEnv* env, jint capacity) {
  const Thread& thread = Thread::from_jni_env(env);
  const bool fits = capacity <= kMaxLocalCapacity && capacity <= thread.handle_limit - thread.handle_top;
  return capacity >= 0 && fits ? JNI_OK : JNI_ERR;
}

jint push_local_frame(JNIEnv* env, jint capacity) {
  if (ensure_local_capacity(env, capacity) != JNI_OK) return JNI_ERR;
  Thread& thread = Thread::from_jni_env(env);
  drop_abandoned_frames(thread);
  thread.jni_frames.push_back(thread.handle_top);
  return JNI_OK;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  const NativeCaller caller(env);
  Thread& thread = caller.thread;
  const Ref kept = *Handle(ObjectArgument(result));
  drop_abandoned_frames(thread);
  if (!thread.jni_frames.empty()) {
    thread.handle_top = thread.jni_frames.back();
    thread.jni_frames.pop_back();
  }
  return new_local_reference(thread, kept);
}

Handle new_local(Thread& /*thread*/, Handle object) { return object; }

template <RootStrength strength>
jobject new_global(Thread& /*thread*/, Handle object) {
  return object ? to_jobject(Handle(new_root(strength, *object))) : nullptr;
}

void delete_global(JNIEnv* env, jobject reference) {
  if (reference == nullptr) return;
  const NativeCaller caller(env);
  free_root(to_handle(reference).slot());
}

// Keeps neither object alive, so that polling a weak reference does not prolong its life.
jboolean is_same_object(JNIEnv* env, jobject first, jobject second) {
  const NativeCaller caller(env);
  return static_cast<jboolean>(*to_handle(first) == *to_handle(second));
}

jobjectRefType reference_type(JNIEnv* env, jobject reference) {
  const Thread& thread = Thread::from_jni_env(env);
  const Ref* slot = to_handle(reference).slot();
  const auto* address = reinterpret_cast<const std::byte*>(slot);
  if (kStrongRootRegion.contains(slot)) return JNIGlobalRefType;
  if (kWeakRootRegion.contains(slot)) return JNIWeakGlobalRefType;
  const bool is_local = (slot >= thread.handle_bottom && slot < thread.handle_top) ||
                        (address >= thread.stack_low && address < thread.stack_high);
  return is_local ? JNILocalRefType : JNIInvalidRefType;
}

}  // namespace

void add_reference_functions(FunctionTable& table) {
  bind<new_local>(table.NewLocalRef);
  table.DeleteLocalRef = delete_local;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  bind<new_global<RootStrength::kStrong>>(table.NewGlobalRef);
  bind<new_global<RootStrength::kWeak>>(table.NewWeakGlobalRef);
  table.DeleteGlobalRef = delete_global;
  table.DeleteWeakGlobalRef = delete_global;
  table.IsSameObject = is_same_object;
  table.GetObjectRefType = reference_type;
}

}  // namespace jni
}  // namespace bromo
