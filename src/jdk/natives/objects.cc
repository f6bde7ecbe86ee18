#include "jdk/natives/objects.h"

#include "loading/library_objects.h"
#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/safepoint.h"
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

std::vector<Handle> live_java_threads(Thread& thread) {
  std::vector<Handle> threads;
  stop_the_world([&](const gc::WorldStopped& world) {
    for_each_thread(world, [&](Thread& other) {
      if (other.carrier_thread && thread_of(other.carrier_thread) != nullptr) {
        threads.emplace_back(thread, other.carrier_thread);
      }
    });
  });
  return threads;
}

}  // namespace bromo
