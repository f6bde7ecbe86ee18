// Properties, clocks, objects, and facts about JVMTI itself.

#include "heap/heap.h"
#include "jdk/boot.h"
#include "jdk/boot_properties.h"
#include "jdk/jvmti/function_table.h"
#include "model/object.h"
#include "runtime/allocation.h"
#include "support/heap_options.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo::jvmti {
namespace {

#define BROMO_ERROR(name) \
  { JVMTI_ERROR_##name, "JVMTI_ERROR_" #name }
#define BROMO_REDEFINITION_ERROR(name) BROMO_ERROR(UNSUPPORTED_REDEFINITION_##name)
// clang-format off
constexpr struct { jvmtiError error; const char* name; } kErrors[] = {
    BROMO_ERROR(NONE), BROMO_ERROR(INVALID_THREAD), BROMO_ERROR(INVALID_THREAD_GROUP),
    BROMO_ERROR(INVALID_PRIORITY), BROMO_ERROR(THREAD_NOT_SUSPENDED), BROMO_ERROR(THREAD_SUSPENDED),
    BROMO_ERROR(THREAD_NOT_ALIVE), BROMO_ERROR(INVALID_OBJECT), BROMO_ERROR(INVALID_CLASS),
    BROMO_ERROR(CLASS_NOT_PREPARED), BROMO_ERROR(INVALID_METHODID), BROMO_ERROR(INVALID_LOCATION),
    BROMO_ERROR(INVALID_FIELDID), BROMO_ERROR(INVALID_MODULE), BROMO_ERROR(NO_MORE_FRAMES),
    BROMO_ERROR(OPAQUE_FRAME), BROMO_ERROR(TYPE_MISMATCH), BROMO_ERROR(INVALID_SLOT), BROMO_ERROR(DUPLICATE),
    BROMO_ERROR(NOT_FOUND), BROMO_ERROR(INVALID_MONITOR), BROMO_ERROR(NOT_MONITOR_OWNER),
    BROMO_ERROR(INTERRUPT), BROMO_ERROR(INVALID_CLASS_FORMAT), BROMO_ERROR(CIRCULAR_CLASS_DEFINITION),
    BROMO_ERROR(FAILS_VERIFICATION), BROMO_ERROR(INVALID_TYPESTATE), BROMO_ERROR(UNSUPPORTED_VERSION),
    BROMO_ERROR(NAMES_DONT_MATCH), BROMO_ERROR(UNSUPPORTED_OPERATION), BROMO_ERROR(UNMODIFIABLE_CLASS),
    BROMO_ERROR(UNMODIFIABLE_MODULE), BROMO_ERROR(NOT_AVAILABLE), BROMO_ERROR(MUST_POSSESS_CAPABILITY),
    BROMO_ERROR(NULL_POINTER), BROMO_ERROR(ABSENT_INFORMATION), BROMO_ERROR(INVALID_EVENT_TYPE),
    BROMO_ERROR(ILLEGAL_ARGUMENT), BROMO_ERROR(NATIVE_METHOD), BROMO_ERROR(CLASS_LOADER_UNSUPPORTED),
    BROMO_ERROR(OUT_OF_MEMORY), BROMO_ERROR(ACCESS_DENIED), BROMO_ERROR(WRONG_PHASE), BROMO_ERROR(INTERNAL),
    BROMO_ERROR(UNATTACHED_THREAD), BROMO_ERROR(INVALID_ENVIRONMENT),
    BROMO_REDEFINITION_ERROR(METHOD_ADDED), BROMO_REDEFINITION_ERROR(SCHEMA_CHANGED),
    BROMO_REDEFINITION_ERROR(HIERARCHY_CHANGED), BROMO_REDEFINITION_ERROR(METHOD_DELETED),
    BROMO_REDEFINITION_ERROR(CLASS_MODIFIERS_CHANGED), BROMO_REDEFINITION_ERROR(METHOD_MODIFIERS_CHANGED),
    BROMO_REDEFINITION_ERROR(CLASS_ATTRIBUTE_CHANGED),
};
// clang-format on
#undef BROMO_REDEFINITION_ERROR
#undef BROMO_ERROR

Status error_name(Environment& /*environment*/, jvmtiError error, char*& name) {
  for (const auto& known : kErrors) {
    if (known.error != error) continue;
    name = copy_text(known.name);
    return {};
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

template <typename T, auto compute>
Status report(Environment& /*environment*/, T& answer) {
  answer = compute();
  return {};
}

jint version() { return JVMTI_VERSION; }
jvmtiPhase current_phase() { return phase; }
jvmtiJlocationFormat location_format() { return JVMTI_JLOCATION_JVMBCI; }
jvmtiTimerInfo elapsed_timer() { return {.max_value = -1, .kind = JVMTI_TIMER_ELAPSED}; }

template <typename Info>
Status no_extensions(Environment& /*environment*/, jint& count, Info*& extensions) {
  count = 0;
  extensions = nullptr;
  return {};
}

Status property_names(Environment& /*environment*/, jint& count, char**& names) {
  return return_array(system_properties(), count, names,
                      [](const auto& property) { return copy_text(property.first); });
}

Status get_property(Environment& /*environment*/, std::string_view name, char*& value) {
  const std::optional<std::string_view> found = system_property(name);
  if (!found) return JVMTI_ERROR_NOT_AVAILABLE;
  value = copy_text(*found);
  return {};
}

// A null value only asks whether the property could be set.
Status set_property(Environment& /*environment*/, std::string_view name, const char* value) {
  if (name.starts_with("java.vm.")) return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) set_system_property(name, value);
  return {};
}

Status size_of_object(Call /*call*/, Handle object, jlong& size) {
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  size = static_cast<jlong>(object_size(*object, class_of(*object)));
  return {};
}

Status hash_of_object(Call call, Handle object, jint& hash) {
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  hash = identity_hash(call.thread, *object);
  return {};
}

// Unlike System.gc(), no option turns it off.
Status force_collection(Call /*call*/) {
  gc::collect(heap_options().disable_explicit_gc ? gc::Cause::kMetadataThreshold : gc::Cause::kSystemGc);
  return {};
}

}  // namespace

std::optional<std::string_view> system_property(std::string_view name) {
  for (const auto& [known, value] : system_properties()) {
    if (known == name) return value;
  }
  return std::nullopt;
}

void set_system_property(std::string_view name, std::string_view value) {
  vm_options().set_property(name, value);
  collect_system_properties(find_java_home(), false);
}

void add_system_functions(FunctionTable& table) {
  using enum When;
  bind<error_name, kAlways>(table.GetErrorName);
  bind<report<jint, version>, kAlways>(table.GetVersionNumber);
  bind<report<jvmtiPhase, current_phase>, kAlways>(table.GetPhase);
  bind<report<jvmtiJlocationFormat, location_format>, kAlways>(table.GetJLocationFormat);
  bind<report<jint, processor_count>, kAlways>(table.GetAvailableProcessors);
  bind<report<jlong, monotonic_nanos>, kAlways>(table.GetTime);
  bind<report<jvmtiTimerInfo, elapsed_timer>, kAlways>(table.GetTimerInfo);
  bind<no_extensions<jvmtiExtensionFunctionInfo>, kLoadingOrLive>(table.GetExtensionFunctions);
  bind<no_extensions<jvmtiExtensionEventInfo>, kLoadingOrLive>(table.GetExtensionEvents);
  bind<property_names, kLoadingOrLive>(table.GetSystemProperties);
  bind<get_property, kLoadingOrLive>(table.GetSystemProperty);
  bind<set_property, kLoading>(table.SetSystemProperty);
  bind<size_of_object>(table.GetObjectSize);
  bind<hash_of_object>(table.GetObjectHashCode);
  bind<force_collection, kLive>(table.ForceGarbageCollection);
}

}  // namespace bromo::jvmti
