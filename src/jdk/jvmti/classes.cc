#include <vector>

#include "jdk/jvmti/function_table.h"
#include "loading/loader.h"
#include "loading/loader_data.h"
#include "loading/redefinition.h"
#include "model/library.h"
#include "runtime/fields.h"
#include "support/format.h"

namespace bromo::jvmti {
namespace {

// Leaves out primitive types, and classes that have died but are not yet unloaded.
Status return_classes(Call call, std::vector<Class*> found, jint& count, jclass*& classes) {
  std::erase_if(found, [](const Class* type) { return type->is_primitive() || !*type->mirror; });
  if (std::ssize(found) > call.thread.handle_limit - call.thread.handle_top) return JVMTI_ERROR_OUT_OF_MEMORY;
  return return_array(found, count, classes, [&](const Class* type) { return call.local(*type); });
}

Status loaded_classes(Call call, jint& count, jclass*& classes) {
  std::vector<Class*> found;
  for_each_class([&](Class& type) { found.push_back(&type); });
  return return_classes(call, std::move(found), count, classes);
}

Status initiated_classes(Call call, Handle loader, jint& count, jclass*& classes) {
  if (loader && !is_instance_of(*loader, *library::classes.class_loader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Loader& initiator = loader_of(*loader);
  std::vector<Class*> found;
  const auto add_with_arrays = [&](Class* type) {
    for (; type != nullptr; type = type->array_class) found.push_back(type);
  };
  for (Class* primitive : library::classes.primitives) add_with_arrays(primitive);
  {
    const std::lock_guard lock(loading_mutex());
    for (Class* type : initiator.classes) add_with_arrays(type);
  }
  return return_classes(call, std::move(found), count, classes);
}

std::string signature_of(const Class& type) {
  if (type.is_primitive()) {
    return type.value_type == ValueType::kVoid ? "V" : std::string(type.array_class.load()->name.substr(1));
  }
  std::string text = type.is_array() ? std::string(type.name) : fmt::format("L{};", type.name);
  if (type.innermost_element().is_hidden) text[text.rfind('+')] = '.';
  return text;
}

Status class_signature(Call /*call*/, Class& type, char** signature, char** generic) {
  if (signature != nullptr) *signature = copy_text(signature_of(type));
  return_text(type.file != nullptr ? type.file->attributes().signature() : std::nullopt, generic);
  return {};
}

jint status_of(const Class& type) {
  if (type.is_primitive()) return JVMTI_CLASS_STATUS_PRIMITIVE;
  if (type.is_array()) return JVMTI_CLASS_STATUS_ARRAY;
  return (type.is_linked() ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
         (type.is_initialized() ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
         (type.state == ClassState::kErroneous ? JVMTI_CLASS_STATUS_ERROR : 0);
}

jint modifiers_of(const Class& type) {
  return get(gc::load_root(type.mirror), library::fields.mirror_modifiers) |
         (type.file != nullptr ? type.flags.bits & AccessFlags::kSuper : 0);
}

bool is_interface(const Class& type) { return type.is_interface(); }
bool is_array(const Class& type) { return type.is_array(); }

template <typename T, auto compute>
Status report(Call /*call*/, Class& type, T& answer) {
  answer = compute(type);
  return {};
}

Status source_file(Call call, Class& type, char*& name) {
  TRY(require(call.environment.held().can_get_source_file_name));
  if (type.file == nullptr || !type.file->source_file()) return JVMTI_ERROR_ABSENT_INFORMATION;
  name = copy_text(*type.file->source_file());
  return {};
}

Status debug_extension(Call call, Class& type, char*& text) {
  TRY(require(call.environment.held().can_get_source_debug_extension));
  if (type.file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  const auto bytes = type.file->attributes().find(classfile::Attribute::kSourceDebugExtension);
  if (!bytes) return JVMTI_ERROR_ABSENT_INFORMATION;
  text = copy_text({reinterpret_cast<const char*>(bytes->data()), bytes->size()});
  return {};
}

Status version_numbers(Call /*call*/, Class& type, jint& minor, jint& major) {
  if (type.file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = type.file->minor_version();
  major = type.file->major_version();
  return {};
}

Status class_loader(Call call, Class& type, jobject& loader) {
  loader = call.local(type.loader->object());
  return {};
}

Status expect_prepared(const Class& type) {
  return type.file == nullptr || type.is_linked() ? Status() : JVMTI_ERROR_CLASS_NOT_PREPARED;
}

Status class_methods(Call /*call*/, Class& type, jint& count, jmethodID*& methods) {
  TRY(expect_prepared(type));
  return return_array(type.methods, count, methods,
                      [](Method& method) { return reinterpret_cast<jmethodID>(&method); });
}

Status class_fields(Call /*call*/, Class& type, jint& count, jfieldID*& fields) {
  TRY(expect_prepared(type));
  return return_array(type.fields.first(type.file != nullptr ? type.file->fields().size() : 0), count, fields,
                      [](Field& field) { return reinterpret_cast<jfieldID>(&field); });
}

Status class_interfaces(Call call, Class& type, jint& count, jclass*& interfaces) {
  TRY(expect_prepared(type));
  return return_array(type.is_array() ? std::span<Class*>() : type.interfaces, count, interfaces,
                      [&](const Class* interface) { return call.local(*interface); });
}

jvmtiError code_of(RedefinitionError error) {
  using enum RedefinitionError;
  switch (error) {
    case kUnmodifiable:
      return JVMTI_ERROR_UNMODIFIABLE_CLASS;
    case kMalformed:
      return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case kUnsupportedVersion:
      return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case kOtherName:
      return JVMTI_ERROR_NAMES_DONT_MATCH;
    case kSupertypesChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case kClassFlagsChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case kClassAttributeChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case kFieldsChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case kMethodAdded:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case kMethodDeleted:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case kMethodFlagsChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    case kUnverifiable:
      return JVMTI_ERROR_FAILS_VERIFICATION;
    case kOutOfMemory:
      return JVMTI_ERROR_OUT_OF_MEMORY;
  }
  __builtin_unreachable();
}

Result<Class*, jvmtiError> checked_class(jclass mirror) {
  if (const jvmtiError error = Parameter<Class&>::check(mirror)) return error;
  return &Parameter<Class&>::from(mirror);
}

Status carry_out(Thread& thread, std::span<const Redefinition> requests) {
  const JavaScope scope(thread);
  for (const Redefinition& request : requests) mirror_of(thread, *request.type);
  Result<void, RedefinitionError> outcome = redefine_classes(thread, requests);
  return outcome.ok() ? Status() : code_of(outcome.error());
}

Status redefine(Call call, jint count, const jvmtiClassDefinition& first) {
  TRY(require(call.environment.held().can_redefine_classes));
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (const jvmtiClassDefinition& definition : std::span(&first, count)) {
    Class* const type = TRY(checked_class(definition.klass));
    if (definition.class_bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    if (definition.class_byte_count < 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    requests.push_back({type, classfile::Bytes(definition.class_bytes, definition.class_byte_count)});
  }
  return carry_out(call.thread, requests);
}

Status retransform(Call call, jint count, const jclass& first) {
  TRY(require(call.environment.held().can_retransform_classes));
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (const jclass mirror : std::span(&first, count)) {
    Class* const type = TRY(checked_class(mirror));
    requests.push_back({type, std::nullopt});
  }
  return carry_out(call.thread, requests);
}

}  // namespace

void add_class_functions(FunctionTable& table) {
  bind<loaded_classes, When::kLive>(table.GetLoadedClasses);
  bind<initiated_classes, When::kLive>(table.GetClassLoaderClasses);
  bind<class_signature>(table.GetClassSignature);
  bind<report<jint, status_of>>(table.GetClassStatus);
  bind<report<jint, modifiers_of>>(table.GetClassModifiers);
  bind<report<jboolean, is_interface>>(table.IsInterface);
  bind<report<jboolean, is_array>>(table.IsArrayClass);
  bind<report<jboolean, is_modifiable>>(table.IsModifiableClass);
  bind<source_file>(table.GetSourceFileName);
  bind<debug_extension>(table.GetSourceDebugExtension);
  bind<version_numbers>(table.GetClassVersionNumbers);
  bind<class_loader>(table.GetClassLoader);
  bind<class_methods>(table.GetClassMethods);
  bind<class_fields>(table.GetClassFields);
  bind<class_interfaces>(table.GetImplementedInterfaces);
  bind<redefine, When::kLive>(table.RedefineClasses);
  bind<retransform, When::kLive>(table.RetransformClasses);
}

}  // namespace bromo::jvmti
