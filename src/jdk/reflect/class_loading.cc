// How the library finds and defines classes.

#include <algorithm>
#include <string>

#include "jdk/entry.h"
#include "loading/access.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "model/library.h"
#include "model/object.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

// The flags of Lookup's class definitions.
constexpr jint kNestmate = 1;
constexpr jint kHidden = 2;
constexpr jint kStrong = 4;
constexpr jint kVmAnnotations = 8;

ClassDefinition definition_of(Loader& loader, const char* name, const jbyte* bytes, jsize length,
                              Handle protection_domain) {
  ClassDefinition definition;
  definition.loader = &loader;
  if (name != nullptr) definition.name = name;
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
  definition.protection_domain = protection_domain;
  return definition;
}

}  // namespace

JVM_EXPORT jobject JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return enter(env, [&](Thread& thread) -> Result<Class*> {
    for (Class* type : library::classes.primitives) {
      if (type != nullptr && type->name == name) return type;
    }
    return throw_message(thread, kClassNotFoundException, name);
  });
}

JVM_EXPORT jobject JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enter(env, [&](Thread& thread) { return find_class(thread, boot_loader(), name); });
}

JVM_EXPORT jobject JVM_FindClassFromCaller(JNIEnv* env, const char* name, bool initialize, Handle loader,
                                           Handle /*caller*/) {
  return enter(env, [&](Thread& thread) -> Result<Class*> {
    Class* type = TRY(find_class(thread, loader_of(*loader), name));
    if (type == nullptr) return throw_message(thread, kClassNotFoundException, name);
    if (initialize) TRY(initialize_class(thread, *type));
    return type;
  });
}

JVM_EXPORT jobject JVM_FindLoadedClass(JNIEnv* env, Handle loader, Handle external_name) {
  return enter(env, [&](Thread& /*thread*/) -> Class* {
    if (!external_name) return nullptr;
    std::string name = string_text(*external_name);
    std::replace(name.begin(), name.end(), '.', '/');
    return find_loaded_class(loader_of(*loader), name);
  });
}

JVM_EXPORT jobject JVM_DefineClassWithSource(JNIEnv* env, const char* name, Handle loader, const jbyte* bytes,
                                             jsize length, Handle protection_domain, const char* source) {
  return enter(env, [&](Thread& thread) {
    ClassDefinition definition = definition_of(loader_of(*loader), name, bytes, length, protection_domain);
    definition.source = source != nullptr ? source : "__JVM_DefineClass__";
    return define_class(thread, definition);
  });
}

// Lookup has checked the flags and the package.
JVM_EXPORT jobject JVM_LookupDefineClass(JNIEnv* env, Handle lookup, const char* name, const jbyte* bytes,
                                         jsize length, Handle protection_domain, bool initialize, jint flags,
                                         Handle class_data) {
  return enter(env, [&](Thread& thread) -> Result<Class*> {
    Class& lookup_class = mirrored_class(*lookup);
    const std::string source = lookup_class.external_name();
    ClassDefinition definition = definition_of(*lookup_class.loader, name, bytes, length, protection_domain);
    definition.source = source;
    definition.hidden = (flags & kHidden) != 0;
    definition.strong = (flags & kStrong) != 0;
    definition.privileged = (flags & kVmAnnotations) != 0;
    definition.class_data = class_data;
    if ((flags & kNestmate) != 0) definition.nest_host = TRY(nest_host_of(thread, lookup_class));

    Class* type = TRY(define_class(thread, definition));
    TRY(initialize ? initialize_class(thread, *type) : link_class(thread, *type));
    return type;
  });
}

}  // namespace bromo
