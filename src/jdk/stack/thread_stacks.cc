// Other threads' stacks. They are copied while the world is stopped, and turned into objects afterwards.

#include <optional>
#include <vector>

#include "jdk/entry.h"
#include "jdk/stack/thread_sample.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/fields.h"
#include "runtime/safepoint.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using library::fields;

Result<Handle> trace_or_null(Thread& thread, const std::optional<ThreadSample>& taken) {
  return taken ? new_stack_trace(thread, taken->points) : Handle();
}

Result<Handle> new_lock_array(Thread& thread, const std::vector<HeldLock>& locks) {
  Class* type = TRY(load_class(thread, boot_loader(), "jdk/internal/vm/ThreadSnapshot$ThreadLock"));
  return new_array_of(thread, *type, locks.size(), [&](size_t i) -> Result<Handle> {
    const Handle lock = TRY(new_blank_instance(thread, *type));
    set(*lock, library_field<int32_t>(*type, "depth"), locks[i].depth);
    set(*lock, library_field<Ref>(*type, "obj"), *locks[i].object);
    return lock;
  });
}

}  // namespace

JVM_EXPORT jobject JVM_GetStackTrace(JNIEnv* env, Handle java_thread) {
  return enter(env, [&](Thread& thread) {
    std::optional<ThreadSample> taken;
    stop_the_world([&](const gc::WorldStopped& world) {
      taken = sample_thread(world, thread, *java_thread, HiddenFrames::kOmit,
                            static_cast<size_t>(vm_options().max_java_stack_trace_depth));
    });
    return trace_or_null(thread, taken);
  });
}

JVM_EXPORT jobject JVM_DumpThreads(JNIEnv* env, Handle /*thread_class*/, Handle java_threads) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    std::vector<std::optional<ThreadSample>> samples(array_length(*java_threads));
    stop_the_world([&](const gc::WorldStopped& world) {
      for (size_t i = 0; i < samples.size(); ++i) {
        samples[i] = sample_thread(world, thread, gc::load_element(*java_threads, i), HiddenFrames::kKeep);
      }
    });
    Class* trace_type = TRY(array_class_of(thread, *library::classes.trace_element));
    return new_array_of(thread, *trace_type, samples.size(),
                        [&](size_t i) { return trace_or_null(thread, samples[i]); });
  });
}

JVM_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv* env, Handle java_thread) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    std::optional<ThreadSample> taken;
    stop_the_world([&](const gc::WorldStopped& world) {
      taken = sample_thread(world, thread, *java_thread, HiddenFrames::kOmit);
      if (taken) sample_locks(thread, *java_thread, *taken);
    });
    if (!taken) return Handle();

    Class* type = TRY(load_class(thread, boot_loader(), "jdk/internal/vm/ThreadSnapshot"));
    const Handle snapshot = TRY(new_blank_instance(thread, *type));
    set(*snapshot, library_field<Ref>(*type, "name"), get(*java_thread, fields.thread_name));
    if (is_instance_of(*java_thread, *library::classes.virtual_thread)) {
      set(*snapshot, library_field<Ref>(*type, "carrierThread"),
          get(*java_thread, fields.virtual_thread_carrier));
    }
    set(*snapshot, library_field<ThreadStatus>(*type, "threadStatus"), taken->status);
    set(*snapshot, library_field<Blocker>(*type, "blockerTypeOrdinal"), taken->blocker);
    set(*snapshot, library_field<Ref>(*type, "blockerObject"), *taken->blocked_on);
    TRY(set_made(snapshot, library_field<Ref>(*type, "stackTrace"), new_stack_trace(thread, taken->points)));
    TRY(set_made(snapshot, library_field<Ref>(*type, "locks"), new_lock_array(thread, taken->locks)));
    return snapshot;
  });
}

}  // namespace bromo
