// JVMS 5.5, with one lock for all classes: it is held only to change or await a state.

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <set>

#include "classfile/class_file.h"
#include "loading/linking.h"
#include "model/field.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/services.h"
#include "runtime/stack_limits.h"
#include "runtime/strings.h"
#include "support/immortal.h"
#include "support/log.h"

namespace bromo {
namespace {

using library::fields;

struct InitializationLock {
  std::mutex mutex;
  std::condition_variable settled;
};

// Returns kLinked if this thread must now initialise the class.
ClassState claim(Thread& thread, Class& type) {
  auto& initialization = immortal<InitializationLock>();
  const SafeScope safe(thread);
  std::unique_lock lock(initialization.mutex);
  initialization.settled.wait(
      lock, [&] { return type.state != ClassState::kInitializing || type.initializing_thread == &thread; });
  const ClassState state = type.state;
  if (state == ClassState::kLinked) {
    type.initializing_thread = &thread;
    type.state = ClassState::kInitializing;
  }
  return state;
}

void settle(Class& type, ClassState state) {
  auto& initialization = immortal<InitializationLock>();
  const std::lock_guard lock(initialization.mutex);
  type.state = state;
  type.initializing_thread = nullptr;
  initialization.settled.notify_all();
}

Result<void> set_constant_value(Thread& thread, const Field& field, Handle mirror) {
  const classfile::ClassFile& file = *field.holder->file;
  const uint16_t index = field.info->constant_value_index;
  if (field.type == ValueType::kReference) {
    const HandleScope scope(thread);
    const Handle string = TRY(intern_string(thread, file.string_value(index)));
    gc::store_ref(*mirror, field.offset, *string);
    return {};
  }
  uint64_t bits = is_wide(field.type) ? file.bits64(index) : file.bits32(index);
  if (field.type == ValueType::kBoolean) bits &= 1;
  std::memcpy((*mirror).address() + field.offset, &bits, size_of(field.type));
  return {};
}

// Without `visited`, a lattice of interfaces would take exponential time.
Result<void> initialize_default_holders(Thread& thread, const Class& type, std::set<const Class*>& visited) {
  for (Class* interface : type.interfaces) {
    if (!interface->interfaces.empty() && visited.insert(interface).second) {
      TRY(check_stack(thread));
      TRY(initialize_default_holders(thread, *interface, visited));
    }
    if (interface->has_default_methods) TRY(initialize_class(thread, *interface));
  }
  return {};
}

Result<void> prepare_and_initialize_supertypes(Thread& thread, Class& type, Handle mirror) {
  for (const Field& field : type.fields) {
    if (!field.is_hidden() && field.info->constant_value_index != 0)
      TRY(set_constant_value(thread, field, mirror));
  }
  if (type.is_interface() || type.super == nullptr) return {};
  if (!type.super->is_initialized()) TRY(check_stack(thread));
  TRY(initialize_class(thread, *type.super));
  std::set<const Class*> visited;
  return initialize_default_holders(thread, type, visited);
}

Result<void> run_initializer(Thread& thread, Class& type) {
  Method* const initializer = type.find_method("<clinit>", "()V");
  BROMO_LOG(kInfo, LogTag::kClassInit, "Initializing '{}'{}", type.name,
            initializer == nullptr ? "(no method)" : "");
  if (initializer != nullptr) TRY(call_method(thread, *initializer, {}));
  return {};
}

// The cause of later NoClassDefFoundErrors. It has the exception's text and trace, but holds none of its
// objects.
Result<void> remember_failure(Thread& thread, Handle mirror, Handle exception) {
  Class& throwable = *library::classes.throwable;
  const std::string thread_name = string_text(get(thread.java_thread, fields.thread_name));
  const Handle message = TRY(new_string(
      thread, fmt::format("Exception {} [in thread \"{}\"]", describe_exception(*exception), thread_name)));
  Class* const error_class = TRY(class_services.load_boot_class(thread, kExceptionInInitializerError.name));
  const Handle error = TRY(construct(thread, *error_class, "(Ljava/lang/String;)V", {message}));
  const JavaValue trace = TRY(
      call_virtual(thread, throwable, "getOurStackTrace", "()[Ljava/lang/StackTraceElement;", {exception}));
  set(*error, fields.throwable_stack_trace, *trace.as_object());
  set(*error, fields.throwable_backtrace, Ref());
  set(*mirror, fields.mirror_initialization_error, *error);
  return {};
}

Handle fail(Thread& thread, Class& type, Handle mirror) {
  const Handle exception = take_exception(thread);
  // Without memory or stack for it, later errors simply have no cause.
  if (!remember_failure(thread, mirror, exception).ok()) take_exception(thread);
  settle(type, ClassState::kErroneous);
  return exception;
}

}  // namespace

Result<void> initialize_class_slow(Thread& thread, Class& type) {
  if (type.initializing_thread == &thread) return {};
  const HandleScope scope(thread);
  const Handle mirror = mirror_of(thread, type);
  TRY(link_class(thread, type));
  const ClassState found = claim(thread, type);
  if (found == ClassState::kErroneous) {
    return throw_message(thread, kNoClassDefFoundError, "Could not initialize class " + type.external_name(),
                         Handle(thread, get(*mirror, fields.mirror_initialization_error)));
  }
  if (found != ClassState::kLinked) return {};

  if (!prepare_and_initialize_supertypes(thread, type, mirror).ok())
    return throw_object(thread, *fail(thread, type, mirror));
  if (!run_initializer(thread, type).ok()) {
    const Handle exception = fail(thread, type, mirror);
    if (is_instance_of(*exception, *library::classes.error)) return throw_object(thread, *exception);
    return throw_wrapped(thread, kExceptionInInitializerError, exception);
  }
  settle(type, ClassState::kInitialized);
  return {};
}

}  // namespace bromo
