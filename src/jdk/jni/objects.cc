#include "jdk/natives/objects.h"

#include "jdk/jni/function_table.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/monitors.h"

namespace bromo::jni {
namespace {

Class* object_class(Thread& /*thread*/, Handle object) { return &class_of(*object); }

bool is_null_or_instance(Thread& /*thread*/, Handle object, Class& type) {
  return !object || is_instance_of(*object, type);
}

bool is_virtual(Thread& /*thread*/, Handle object) { return is_virtual_thread(*object); }

bool is_direct_buffer(Ref object) {
  return is_instance_of(object, *library::classes.buffer) &&
         is_instance_of_boot_class(object, "sun/nio/ch/DirectBuffer");
}

void* buffer_address(Thread& /*thread*/, Handle buffer) {
  if (!is_direct_buffer(*buffer)) return nullptr;
  return reinterpret_cast<void*>(get(*buffer, library::fields.buffer_address));
}

jlong buffer_capacity(Thread& /*thread*/, Handle buffer) {
  return is_direct_buffer(*buffer) ? get(*buffer, library::fields.buffer_capacity) : -1;
}

jint lock(Thread& thread, Handle object) {
  if (!object) return status_of(throw_new(thread, kNullPointerException));
  enter_monitor_from_jni(thread, object);
  return JNI_OK;
}

jint unlock(Thread& thread, Handle object) {
  if (!object) return status_of(throw_new(thread, kNullPointerException));
  return status_of(exit_monitor_from_jni(thread, object));
}

}  // namespace

void add_object_functions(FunctionTable& table) {
  bind<allocate_instance>(table.AllocObject);
  bind<object_class>(table.GetObjectClass);
  bind<is_null_or_instance>(table.IsInstanceOf);
  bind<is_virtual>(table.IsVirtualThread);
  bind<new_direct_buffer>(table.NewDirectByteBuffer);
  bind<buffer_address>(table.GetDirectBufferAddress);
  bind<buffer_capacity>(table.GetDirectBufferCapacity);
  bind<lock>(table.MonitorEnter);
  bind<unlock>(table.MonitorExit);
}

}  // namespace bromo::jni
