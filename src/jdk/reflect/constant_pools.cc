// jdk.internal.reflect.ConstantPool, through which the library reads annotations. Their indices are
// unchecked.

#include <algorithm>
#include <initializer_list>

#include "classfile/class_file.h"
#include "jdk/entry.h"
#include "jdk/reflect/members.h"
#include "loading/library_objects.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

using enum classfile::ConstantTag;
using Tags = std::initializer_list<classfile::ConstantTag>;

constexpr ExceptionName kRuntimeException{"java/lang/RuntimeException"};

enum class Loading : uint8_t { kAllowed, kForbidden };

ConstantPool& pool_of(Handle object) {
  return *mirrored_class(get(*object, library::fields.constant_pool_mirror)).constants;
}

// An entry that has passed the checks.
struct Constant {
  Thread& thread;
  ConstantPool& pool;
  const classfile::ClassFile& file;
  uint16_t index;
};

// No `tags` admit any.
template <typename T, typename Read>
auto read_constant(JNIEnv* env, Handle object, jint index, Tags tags, Read read) {
  return enter(env, [&](Thread& thread) -> Result<T> {
    ConstantPool& pool = pool_of(object);
    if (index <= 0 || index >= pool.file->constant_count()) {
      return throw_new(thread, kIllegalArgumentException, "Constant pool index out of bounds");
    }
    if (tags.size() != 0 && std::find(tags.begin(), tags.end(), pool.file->tag(index)) == tags.end()) {
      return throw_new(thread, kIllegalArgumentException, "Wrong type at constant pool index");
    }
    return read(Constant{thread, pool, *pool.file, static_cast<uint16_t>(index)});
  });
}

// Null if it would have to be loaded and may not be.
Result<Class*> class_constant(const Constant& user, uint16_t index, Loading loading) {
  if (loading == Loading::kAllowed || user.pool.entries[index].load().is_resolved()) {
    return resolve_class(user.thread, user.pool, index);
  }
  return find_loaded_class(*user.pool.holder->loader, user.file.class_name(index));
}

jobject class_at(JNIEnv* env, Handle object, jint index, Loading loading) {
  return read_constant<Class*>(env, object, index, {kClass},
                               [&](const Constant& c) { return class_constant(c, c.index, loading); });
}

jobject member_at(JNIEnv* env, Handle object, jint index, Tags tags, Loading loading) {
  return read_constant<Handle>(env, object, index, tags, [&](const Constant& c) -> Result<Handle> {
    const classfile::MemberRef member = c.file.member_ref(c.index);
    Class* named = TRY(class_constant(c, member.class_index, loading));
    if (named == nullptr) return Handle();
    if (c.file.tag(c.index) == kFieldref) {
      if (Field* field = lookup_field(*named, member.name, member.descriptor))
        return reflect_field(c.thread, *field);
      return throw_new(c.thread, kRuntimeException, "Unable to look up field in target class");
    }
    if (Method* method = lookup_method(*named, member.name, member.descriptor)) {
      return reflect_method(c.thread, *method);
    }
    return throw_new(c.thread, kRuntimeException, "Unable to look up method in target class");
  });
}

Result<Handle> new_string_array(Thread& thread, std::initializer_list<std::string_view> texts) {
  return new_array_of(thread, *library::classes.string, texts.size(),
                      [&](size_t i) { return new_string(thread, texts.begin()[i]); });
}

}  // namespace

// Each entry point gets the ConstantPool object, then a copy of its one field.

JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, Handle pool, Handle /*unused*/) {
  return enter(env, [&](Thread& /*thread*/) -> jint { return pool_of(pool).file->constant_count(); });
}

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jbyte>(env, pool, index, {},
                              [](const Constant& c) { return static_cast<jbyte>(c.file.tag(c.index)); });
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jint>(env, pool, index, {kInteger},
                             [](const Constant& c) { return c.file.int_value(c.index); });
}

JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jlong>(env, pool, index, {kLong},
                              [](const Constant& c) { return c.file.long_value(c.index); });
}

JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jfloat>(env, pool, index, {kFloat},
                               [](const Constant& c) { return c.file.float_value(c.index); });
}

JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jdouble>(env, pool, index, {kDouble},
                                [](const Constant& c) { return c.file.double_value(c.index); });
}

JVM_EXPORT jobject JVM_ConstantPoolGetStringAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<Handle>(env, pool, index, {kString}, [](const Constant& c) {
    return intern_string(c.thread, c.file.string_value(c.index));
  });
}

JVM_EXPORT jobject JVM_ConstantPoolGetUTF8At(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<Handle>(env, pool, index, {kUtf8},
                               [](const Constant& c) { return new_string(c.thread, c.file.utf8(c.index)); });
}

JVM_EXPORT jobject JVM_ConstantPoolGetClassAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return class_at(env, pool, index, Loading::kAllowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                      jint index) {
  return class_at(env, pool, index, Loading::kForbidden);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return member_at(env, pool, index, {kFieldref}, Loading::kAllowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                      jint index) {
  return member_at(env, pool, index, {kFieldref}, Loading::kForbidden);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return member_at(env, pool, index, {kMethodref, kInterfaceMethodref}, Loading::kAllowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                       jint index) {
  return member_at(env, pool, index, {kMethodref, kInterfaceMethodref}, Loading::kForbidden);
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv* env, Handle pool, Handle /*unused*/, jint index) {
  return read_constant<jint>(env, pool, index, {kFieldref, kMethodref, kInterfaceMethodref},
                             [](const Constant& c) { return c.file.first_operand(c.index); });
}

JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                         jint index) {
  return read_constant<jint>(env, pool, index, {kFieldref, kMethodref, kInterfaceMethodref, kInvokeDynamic},
                             [](const Constant& c) { return c.file.second_operand(c.index); });
}

JVM_EXPORT jobject JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                      jint index) {
  return read_constant<Handle>(
      env, pool, index, {kFieldref, kMethodref, kInterfaceMethodref}, [](const Constant& c) {
        const classfile::MemberRef member = c.file.member_ref(c.index);
        return new_string_array(c.thread, {member.class_name, member.name, member.descriptor});
      });
}

JVM_EXPORT jobject JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv* env, Handle pool, Handle /*unused*/,
                                                           jint index) {
  return read_constant<Handle>(env, pool, index, {kNameAndType}, [](const Constant& c) {
    const classfile::NameAndType member = c.file.name_and_type(c.index);
    return new_string_array(c.thread, {member.name, member.descriptor});
  });
}

}  // namespace bromo
