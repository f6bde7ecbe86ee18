#include "jdk/natives/objects.h"

#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/threads.h"

namespace bromo {

Result<Handle> allocate_instance(Thread& thread, Class& type) {
  if (type.is_primitive()) return throw_new(thread, kInstantiationException);
  if (type.is_array() || type.is_interface() || type.flags.is_abstract()) {
    return throw_message(thread, kInstantiationException, type.external_name());
  }
  if (type.kind == ObjectKind::kMirror)
    return throw_message(thread, kIllegalAccessException, type.external_name());
  return new_blank_instance(thread, type);
}

Result<Handle> new_direct_buffer(Thread& thread, void* address, int64_t capacity) {
  Class* type = TRY(load_class(thread, boot_loader(), "java/nio/DirectByteBuffer"));
  return construct(thread, *type, "(JJ)V", {reinterpret_cast<int64_t>(address), capacity});
}

bool is_virtual_thread(Ref object) {
  return is_instance_of_boot_class(object, "java/lang/BaseVirtualThread");
}

std::vector<Thread*> platform_threads(const gc::WorldStopped& world) {
  std::vector<Thread*> threads;
  for_each_thread(world, [&](Thread& thread) {
    const Ref object = thread.carrier_thread;
    // A thread that is attaching has no holder until its constructor has run.
    const bool is_live = object && thread_of(object) != nullptr &&
                         get(object, library::fields.thread_holder) &&
                         status_of(thread) != ThreadStatus::kNew;
    if (is_live && !is_virtual_thread(object)) threads.push_back(&thread);
  });
  return threads;
}

bool is_instance_of_boot_class(Ref object, std::string_view name) {
  const Class* type = find_loaded_class(boot_loader(), name);
  return type != nullptr && is_instance_of(object, *type);
}

}  // namespace bromo
