// What java.lang.Class asks about a class, its members apart.

#include <optional>
#include <vector>

#include "jdk/entry.h"
#include "jdk/reflect/attribute_objects.h"
#include "loading/access.h"
#include "loading/library_objects.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"

namespace bromo {
namespace {

using classfile::InnerClass;

constexpr ExceptionName kVirtualMachineError{"java/lang/VirtualMachineError"};

// Answers from the class file. Arrays and primitives have none, and answer null.
template <typename Query>
jobject ask_class_file(JNIEnv* env, Handle mirror, Query query) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Class& type = mirrored_class(*mirror);
    if (type.file == nullptr) return Handle();
    return query(thread, type);
  });
}

// Whether a Class constant of `user`, or 0, stands for `type`. Loads nothing that is named differently.
Result<bool> refers_to(Thread& thread, Class& user, uint16_t index, const Class& type) {
  if (index == 0 || user.file->class_name(index) != type.file->name()) return false;
  const Class* resolved = TRY(resolve_class(thread, *user.constants, index));
  return resolved == &type;
}

// What the InnerClasses attribute of `user` says about `inner`, or null.
Result<const InnerClass*> find_inner_class(Thread& thread, Class& user, const Class& inner) {
  for (const InnerClass& entry : user.file->inner_classes()) {
    const bool found = TRY(refers_to(thread, user, entry.inner_class_index, inner));
    if (found) return &entry;
  }
  return nullptr;
}

// Each of the two must name the other, or any class could claim to be a member.
Result<bool> acknowledges(Thread& thread, Class& outer, const Class& inner, bool as_member) {
  if (outer.file == nullptr) return false;
  const InnerClass* entry = TRY(find_inner_class(thread, outer, inner));
  if (entry == nullptr) return false;
  if (!as_member) return entry->outer_class_index == 0;
  return refers_to(thread, outer, entry->outer_class_index, outer);
}

Result<Handle> declaring_class(Thread& thread, Class& type) {
  const InnerClass* entry = TRY(find_inner_class(thread, type, type));
  if (entry == nullptr) return Handle();
  const bool is_member = entry->outer_class_index != 0;
  const std::optional<classfile::EnclosingMethod> enclosing = type.file->enclosing_method();
  if (!is_member && !enclosing) return Handle();

  Class* outer = TRY(
      resolve_class(thread, *type.constants, is_member ? entry->outer_class_index : enclosing->class_index));
  const bool agreed = TRY(acknowledges(thread, *outer, type, is_member));
  if (!agreed) {
    return throw_new(thread, kIncompatibleClassChangeError, "{} and {} disagree on InnerClasses attribute",
                     outer->external_name(), type.external_name());
  }
  return is_member ? mirror_of(thread, *outer) : Handle();
}

// {class, name, descriptor}; the last two are null for a class within an initialiser.
Result<Handle> enclosing_method(Thread& thread, Class& type) {
  const std::optional<classfile::EnclosingMethod> enclosing = type.file->enclosing_method();
  if (!enclosing) return Handle();
  const Class* outer = TRY(resolve_class(thread, *type.constants, enclosing->class_index));
  return new_array_of(thread, *library::classes.object, 3, [&](size_t i) -> Result<Handle> {
    if (i == 0) return mirror_of(thread, *outer);
    if (enclosing->name_and_type_index == 0) return Handle();
    const classfile::NameAndType method = type.file->name_and_type(enclosing->name_and_type_index);
    return intern_string(thread, i == 1 ? method.name : method.descriptor);
  });
}

// Leaves out the constants that fail to resolve to a class or interface.
Result<std::vector<Class*>> resolve_available(Thread& thread, Class& user,
                                              std::span<const classfile::U2> indices) {
  std::vector<Class*> available;
  for (const uint16_t index : indices) {
    const HandleScope scope(thread);
    Result<Class*> resolved = resolve_class(thread, *user.constants, index);
    if (resolved.ok()) {
      if (!resolved.value()->is_array()) available.push_back(resolved.value());
    } else if (exception_is(thread, kVirtualMachineError)) {
      return Thrown{};
    } else {
      take_exception(thread);
    }
  }
  return available;
}

Result<Handle> nest_members(Thread& thread, Class& type) {
  Class* host = TRY(nest_host_of(thread, type));
  const std::vector<Class*> listed = TRY(resolve_available(thread, *host, host->file->nest_members()));
  std::vector<Class*> members = {host};
  for (Class* candidate : listed) {
    const Class* its_host = TRY(nest_host_of(thread, *candidate));
    if (its_host == host) members.push_back(candidate);
  }
  return new_class_array(thread, members);
}

}  // namespace

JVM_EXPORT jobject JVM_InitClassName(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    const Handle name = TRY(intern_string(thread, mirrored_class(*mirror).external_name()));
    set(*mirror, library::fields.mirror_name, *name);
    return name;
  });
}

JVM_EXPORT jobject JVM_GetClassInterfaces(JNIEnv* env, Handle mirror) {
  return enter(env,
               [&](Thread& thread) { return new_class_array(thread, mirrored_class(*mirror).interfaces); });
}

JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& /*thread*/) { return mirrored_class(*mirror).is_hidden; });
}

JVM_EXPORT jboolean JVM_IsRecord(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& /*thread*/) { return mirrored_class(*mirror).is_record; });
}

JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& /*thread*/) -> jint { return mirrored_class(*mirror).flags.bits; });
}

JVM_EXPORT jint JVM_GetClassFileVersion(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& /*thread*/) -> jint {
    const classfile::ClassFile* file = mirrored_class(*mirror).file;
    if (file == nullptr) return classfile::kNewestVersion;
    return static_cast<jint>(uint32_t{file->minor_version()} << 16 | file->major_version());
  });
}

JVM_EXPORT jobject JVM_GetClassSignature(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [](Thread& thread, Class& type) {
    return string_or_null(thread, type.file->attributes().signature());
  });
}

JVM_EXPORT jobject JVM_GetClassAnnotations(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [](Thread& thread, Class& type) {
    return bytes_or_null(thread, type.file->attributes().annotations());
  });
}

JVM_EXPORT jobject JVM_GetClassTypeAnnotations(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [](Thread& thread, Class& type) {
    return bytes_or_null(thread, type.file->attributes().type_annotations());
  });
}

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [&](Thread& thread, Class& /*type*/) -> Result<Handle> {
    const Handle pool = TRY(new_blank_instance(thread, *library::classes.constant_pool));
    set(*pool, library::fields.constant_pool_mirror, *mirror);
    return pool;
  });
}

JVM_EXPORT jobject JVM_GetDeclaringClass(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, declaring_class);
}

JVM_EXPORT jobject JVM_GetEnclosingMethodInfo(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, enclosing_method);
}

JVM_EXPORT jobject JVM_GetSimpleBinaryName(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [](Thread& thread, Class& type) -> Result<Handle> {
    const InnerClass* entry = TRY(find_inner_class(thread, type, type));
    if (entry == nullptr || entry->name_index == 0) return Handle();
    return intern_string(thread, type.file->utf8(entry->name_index));
  });
}

JVM_EXPORT jobject JVM_GetDeclaredClasses(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    Class& type = mirrored_class(*mirror);
    if (type.file == nullptr) return new_class_array(thread, {});
    std::vector<Class*> members;
    for (const InnerClass& entry : type.file->inner_classes()) {
      const bool is_member = TRY(refers_to(thread, type, entry.outer_class_index, type));
      if (!is_member) continue;
      Class* member = TRY(resolve_class(thread, *type.constants, entry.inner_class_index));
      members.push_back(member);
    }
    return new_class_array(thread, members);
  });
}

JVM_EXPORT jobject JVM_GetPermittedSubclasses(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, [](Thread& thread, Class& type) -> Result<Handle> {
    if (!type.file->is_sealed()) return Handle();
    const std::vector<Class*> permitted =
        TRY(resolve_available(thread, type, type.file->permitted_subclasses()));
    return new_class_array(thread, permitted);
  });
}

// The library asks about the nests of classes and interfaces only.
JVM_EXPORT jobject JVM_GetNestHost(JNIEnv* env, Handle mirror) {
  return enter(env, [&](Thread& thread) { return nest_host_of(thread, mirrored_class(*mirror)); });
}

JVM_EXPORT jobject JVM_GetNestMembers(JNIEnv* env, Handle mirror) {
  return ask_class_file(env, mirror, nest_members);
}

JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, Handle first, Handle second) {
  return enter(env, [&](Thread& thread) -> Result<bool> {
    const Class* first_host = TRY(nest_host_of(thread, mirrored_class(*first)));
    const Class* second_host = TRY(nest_host_of(thread, mirrored_class(*second)));
    return first_host == second_host;
  });
}

}  // namespace bromo
