#include "jdk/reflect/members.h"

#include <vector>

#include "jdk/entry.h"
#include "jdk/reflect/attribute_objects.h"
#include "loading/descriptor_classes.h"
#include "loading/library_objects.h"
#include "loading/linking.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"

namespace bromo {
namespace {

using library::classes;
using library::fields;

// The flags that JVMS 4.5 and 4.6 assign.
constexpr uint16_t kFieldModifiers = 0x50df;
constexpr uint16_t kMethodModifiers = 0x1dff;

// Method and Constructor each declare these for themselves.
struct ExecutableFields {
  LibraryField<Ref> holder;
  LibraryField<int32_t> slot;
  LibraryField<int32_t> modifiers;
  LibraryField<Ref> parameter_types;
  LibraryField<Ref> exception_types;
  LibraryField<Ref> signature;
  LibraryField<Ref> annotations;
  LibraryField<Ref> parameter_annotations;
};

ExecutableFields executable_fields(const Class& type) {
  if (&type == classes.method) {
    return {fields.method_holder,          fields.method_slot,
            fields.method_modifiers,       fields.method_parameter_types,
            fields.method_exception_types, fields.method_signature,
            fields.method_annotations,     fields.method_parameter_annotations};
  }
  return {fields.constructor_holder,          fields.constructor_slot,
          fields.constructor_modifiers,       fields.constructor_parameter_types,
          fields.constructor_exception_types, fields.constructor_signature,
          fields.constructor_annotations,     fields.constructor_parameter_annotations};
}

bool is_initializer(const Method& method) { return method.name().starts_with('<'); }

Result<Handle> exception_types(Thread& thread, const Method& method) {
  const std::span<const classfile::U2> indices = method.info->exceptions();
  return new_array_of(thread, *classes.mirror, indices.size(), [&](size_t i) -> Result<Handle> {
    const Class* type = TRY(resolve_class(thread, *method.holder->constants, indices[i]));
    return mirror_of(thread, *type);
  });
}

Result<Handle> reflect_member(Thread& thread, Field& field) { return reflect_field(thread, field); }
Result<Handle> reflect_member(Thread& thread, Method& method) { return reflect_method(thread, method); }

// An array of `reflection_class` for those of the class's own `members` that are `wanted`.
template <typename Member, typename Predicate>
jobject declared_members(JNIEnv* env, Handle mirror, bool public_only, std::span<Member> Class::*members,
                         Class& reflection_class, Predicate wanted) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Class& type = mirrored_class(*mirror);
    if (type.file != nullptr) TRY(link_class(thread, type));
    std::vector<Member*> chosen;
    for (Member& member : type.*members) {
      if (wanted(member) && (!public_only || member.flags.is_public())) chosen.push_back(&member);
    }
    return new_array_of(thread, reflection_class, chosen.size(),
                        [&](size_t i) { return reflect_member(thread, *chosen[i]); });
  });
}

Result<Handle> reflect_parameter(Thread& thread, Handle executable, size_t index,
                                 const classfile::MethodParameter& parameter) {
  const classfile::ClassFile& file = reflected_method(*executable).info->file();
  const Handle object = TRY(new_blank_instance(thread, *classes.parameter));
  if (parameter.name_index != 0) {
    if (parameter.name_index >= file.constant_count()) {
      return throw_new(thread, kIllegalArgumentException, "Constant pool index out of bounds");
    }
    if (file.tag(parameter.name_index) != classfile::ConstantTag::kUtf8) {
      return throw_new(thread, kIllegalArgumentException, "Wrong type at constant pool index");
    }
    TRY(set_made(object, fields.parameter_name, new_string(thread, file.utf8(parameter.name_index))));
  }
  set(*object, fields.parameter_modifiers, parameter.flags);
  set(*object, fields.parameter_executable, *executable);
  set(*object, fields.parameter_index, static_cast<int32_t>(index));
  return object;
}

Result<Handle> reflect_record_component(Thread& thread, Class& record,
                                        const classfile::RecordComponent& component) {
  const Handle object = TRY(new_blank_instance(thread, *classes.record_component));
  const classfile::Attributes& attributes = component.attributes;
  TRY(set_made(object, fields.record_component_holder, mirror_of(thread, record)));
  TRY(set_made(object, fields.record_component_name, intern_string(thread, component.name)));
  TRY(set_made(object, fields.record_component_type,
               DescriptorClasses{thread, *record.loader}.type(component.descriptor)));
  if (Method* accessor = record.find_method(component.name, fmt::format("(){}", component.descriptor))) {
    TRY(set_made(object, fields.record_component_accessor, reflect_method(thread, *accessor)));
  }
  TRY(set_made(object, fields.record_component_signature, string_or_null(thread, attributes.signature())));
  TRY(set_made(object, fields.record_component_annotations, bytes_or_null(thread, attributes.annotations())));
  TRY(set_made(object, fields.record_component_type_annotations,
               bytes_or_null(thread, attributes.type_annotations())));
  return object;
}

}  // namespace

Result<Handle> reflect_method(Thread& thread, Method& method) {
  Class& holder = *method.holder;
  Class& type = is_initializer(method) ? *classes.constructor : *classes.method;
  const ExecutableFields common = executable_fields(type);
  const DescriptorClasses named{thread, *holder.loader};
  const classfile::Attributes attributes = method.info->attributes();

  const Handle object = TRY(new_blank_instance(thread, type));
  const HandleScope scope(thread);
  TRY(set_made(object, common.holder, mirror_of(thread, holder)));
  set(*object, common.slot, static_cast<int32_t>(method.info - holder.file->methods().data()));
  set(*object, common.modifiers, method.flags.bits & kMethodModifiers);
  TRY(set_made(object, common.parameter_types, named.parameters(method.descriptor())));
  if (&type == classes.method) {
    TRY(set_made(object, fields.method_return_type, named.result(method.descriptor())));
    TRY(set_made(object, fields.method_name, intern_string(thread, method.name())));
    TRY(set_made(object, fields.method_annotation_default,
                 bytes_or_null(thread, attributes.annotation_default())));
  }
  TRY(set_made(object, common.exception_types, exception_types(thread, method)));
  TRY(set_made(object, common.signature, string_or_null(thread, attributes.signature())));
  TRY(set_made(object, common.annotations, bytes_or_null(thread, attributes.annotations())));
  TRY(set_made(object, common.parameter_annotations,
               bytes_or_null(thread, attributes.parameter_annotations())));
  return object;
}

Result<Handle> reflect_field(Thread& thread, Field& field) {
  Class& holder = *field.holder;
  const classfile::Attributes attributes = field.info->attributes();

  const Handle object = TRY(new_blank_instance(thread, *classes.field));
  const HandleScope scope(thread);
  TRY(set_made(object, fields.field_holder, mirror_of(thread, holder)));
  set(*object, fields.field_slot, static_cast<int32_t>(&field - holder.fields.data()));
  set(*object, fields.field_modifiers, field.flags.bits & kFieldModifiers);
  set(*object, fields.field_trusted_final, field.is_trusted_final());
  TRY(set_made(object, fields.field_name, intern_string(thread, field.name())));
  TRY(set_made(object, fields.field_type,
               DescriptorClasses{thread, *holder.loader}.type(field.descriptor())));
  TRY(set_made(object, fields.field_signature, string_or_null(thread, attributes.signature())));
  TRY(set_made(object, fields.field_annotations, bytes_or_null(thread, attributes.annotations())));
  return object;
}

Method& reflected_method(Ref executable) {
  const ExecutableFields common = executable_fields(class_of(executable));
  return mirrored_class(get(executable, common.holder)).methods[get(executable, common.slot)];
}

Field& reflected_field(Ref field) {
  return mirrored_class(get(field, fields.field_holder)).fields[get(field, fields.field_slot)];
}

JVM_EXPORT jobject JVM_GetClassDeclaredFields(JNIEnv* env, Handle mirror, bool public_only) {
  return declared_members(env, mirror, public_only, &Class::fields, *classes.field,
                          [](const Field& field) { return !field.is_hidden(); });
}

JVM_EXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv* env, Handle mirror, bool public_only) {
  return declared_members(env, mirror, public_only, &Class::methods, *classes.method,
                          [](const Method& method) { return !is_initializer(method); });
}

JVM_EXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv* env, Handle mirror, bool public_only) {
  return declared_members(env, mirror, public_only, &Class::methods, *classes.constructor,
                          [](const Method& method) { return method.is_constructor(); });
}

JVM_EXPORT jobject JVM_GetRecordComponents(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Class& record = mirrored_class(*mirror);
    if (record.file == nullptr || !record.file->has_record_attribute()) return Handle();
    const std::vector<classfile::RecordComponent> components = record.file->record_components();
    return new_array_of(thread, *classes.record_component, components.size(),
                        [&](size_t i) { return reflect_record_component(thread, record, components[i]); });
  });
}

JVM_EXPORT jobject JVM_GetMethodParameters(JNIEnv* env, Handle executable) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    const auto parameters = reflected_method(*executable).info->parameters();
    if (!parameters) return Handle();
    return new_array_of(thread, *classes.parameter, parameters->size(),
                        [&](size_t i) { return reflect_parameter(thread, executable, i, (*parameters)[i]); });
  });
}

JVM_EXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv* env, Handle executable) {
  return enter(env, [&](Thread& thread) {
    return bytes_or_null(thread, reflected_method(*executable).info->attributes().type_annotations());
  });
}

JVM_EXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv* env, Handle field) {
  return enter(env, [&](Thread& thread) {
    return bytes_or_null(thread, reflected_field(*field).info->attributes().type_annotations());
  });
}

}  // namespace bromo
