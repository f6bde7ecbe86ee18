#include "jdk/jvmti/function_table.h"

#include <array>
#include <bit>

#include "jdk/jni/local_references.h"
#include "jdk/natives/objects.h"
#include "model/library.h"
#include "model/object.h"
#include "runtime/fields.h"

namespace bromo::jvmti {
namespace {

jvmtiError not_available() { return JVMTI_ERROR_NOT_AVAILABLE; }

FunctionTable fill_function_table() {
  std::array<jvmtiError (*)(), sizeof(FunctionTable) / sizeof(void*)> slots{};
  slots.fill(not_available);
  auto table = std::bit_cast<FunctionTable>(slots);
  add_environment_functions(table);
  add_event_functions(table);
  add_class_functions(table);
  add_member_functions(table);
  add_module_functions(table);
  add_raw_monitor_functions(table);
  add_stack_functions(table);
  add_system_functions(table);
  add_thread_functions(table);
  return table;
}

bool is_now(When when) {
  const jvmtiPhase now = phase;
  switch (when) {
    case When::kAlways:
      return true;
    case When::kLoading:
      return now == JVMTI_PHASE_ONLOAD;
    case When::kLoadingOrLive:
      return now == JVMTI_PHASE_ONLOAD || now == JVMTI_PHASE_LIVE;
    case When::kStartedOrLive:
      return now == JVMTI_PHASE_START || now == JVMTI_PHASE_LIVE;
    case When::kLive:
      return now == JVMTI_PHASE_LIVE;
  }
  __builtin_unreachable();
}

jvmtiError expect_instance(jobject object, const Class& type, jvmtiError otherwise) {
  return is_instance_of(*to_handle(object), type) ? JVMTI_ERROR_NONE : otherwise;
}

}  // namespace

const FunctionTable& function_table() {
  static const FunctionTable table = fill_function_table();
  return table;
}

jvmtiError admit(jvmtiEnv* environment, When when) {
  if (!is_now(when)) return JVMTI_ERROR_WRONG_PHASE;
  const bool is_valid = environment != nullptr && !static_cast<Environment*>(environment)->is_disposed;
  return is_valid ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_ENVIRONMENT;
}

jobject Call::local(Ref object) const { return new_local_reference(thread, object); }

jclass Call::local(const Class& type) const { return static_cast<jclass>(local(gc::load_root(type.mirror))); }

char* copy_text(std::string_view text) {
  char* const copy = allocate_array<char>(text.size() + 1);
  text.copy(copy, text.size());
  return copy;
}

void return_text(std::optional<std::string_view> text, char** result) {
  if (result != nullptr) *result = text ? copy_text(*text) : nullptr;
}

jvmtiError Parameter<Class&>::check(jobject object) {
  return expect_instance(object, *library::classes.mirror, JVMTI_ERROR_INVALID_CLASS);
}

jvmtiError Parameter<JavaThread>::check(jobject object) {
  const JavaThread target = from(object);
  if (*target != Thread::current()->java_thread && is_virtual_thread(*target))
    return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  return expect_instance(to_jobject(target), *library::classes.thread, JVMTI_ERROR_INVALID_THREAD);
}

JavaThread Parameter<JavaThread>::from(jobject object) {
  return {object != nullptr ? Parameter<Handle>::from(object) : Handle(&Thread::current()->java_thread)};
}

jvmtiError Parameter<JavaModule>::check(jobject object) {
  if (object == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return expect_instance(object, *library::classes.module, JVMTI_ERROR_INVALID_MODULE);
}

}  // namespace bromo::jvmti
