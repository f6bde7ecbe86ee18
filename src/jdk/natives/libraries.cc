// Services for the JDK's native libraries. Callers are in native code, so these may block freely.

#include <dlfcn.h>

#include <mutex>
#include <string>

#include "jdk/boot.h"
#include "jdk/entry.h"
#include "runtime/exceptions.h"
#include "support/log.h"

namespace bromo {

JVM_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library != nullptr) {
    BROMO_LOG(kInfo, LogTag::kLibrary, "Loaded library {}", path);
  } else if (throw_on_failure != JNI_FALSE) {
    const std::string reason = dlerror();
    enter(current_env(), [&](Thread& thread) {
      return Result<void>(throw_new(thread, kUnsatisfiedLinkError, "{}: {}", path, reason));
    });
  }
  return library;
}

JVM_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JVM_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }

JVM_EXPORT void* JVM_LoadZipLibrary() {
  for (const auto& [name, value] : system_properties()) {
    if (name == "java.home") return dlopen((value + "/lib/libzip.so").c_str(), RTLD_LAZY);
  }
  return nullptr;
}

JVM_EXPORT char* JVM_NativePath(char* path) { return path; }

JVM_EXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }
JVM_EXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* monitor) { delete monitor; }
JVM_EXPORT void JVM_RawMonitorExit(std::recursive_mutex* monitor) { monitor->unlock(); }
JVM_EXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* monitor) {
  monitor->lock();
  return JNI_OK;
}

}  // namespace bromo
