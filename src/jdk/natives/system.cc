// System, Runtime and the library's questions about its VM.

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "heap/heap.h"
#include "jdk/boot.h"
#include "jdk/entry.h"
#include "loading/library_objects.h"
#include "model/object.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

Result<void> put_property(Thread& thread, Handle properties, std::string_view name, std::string_view value) {
  const Handle key = TRY(new_string(thread, name));
  const Handle text = TRY(new_string(thread, value));
  TRY(call_virtual(thread, class_of(*properties), "put",
                   "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", {properties, key, text}));
  return {};
}

}  // namespace

JVM_EXPORT jlong JVM_CurrentTimeMillis() { return wall_clock_nanos() / 1'000'000; }
JVM_EXPORT jlong JVM_NanoTime() { return monotonic_nanos(); }

// Nanoseconds since `epoch_seconds`, or -1 if that lies too far away.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv* /*env*/, jclass /*type*/, jlong epoch_seconds) {
  constexpr int64_t kReach = int64_t{1} << 32;
  const int64_t now = wall_clock_nanos();
  const int64_t seconds = now / kNanosPerSecond;
  if (epoch_seconds <= seconds - kReach || epoch_seconds >= seconds + kReach) return -1;
  return (seconds - epoch_seconds) * kNanosPerSecond + now % kNanosPerSecond;
}

// Names and values alternate.
JVM_EXPORT jobject JVM_GetProperties(JNIEnv* env) {
  return enter(env, [](Thread& thread) {
    const auto& properties = system_properties();
    return new_array_of(thread, *library::classes.string, 2 * properties.size(), [&](size_t i) {
      const auto& [name, value] = properties[i / 2];
      return new_string(thread, i % 2 == 0 ? name : value);
    });
  });
}

JVM_EXPORT jobject JVM_GetVmArguments(JNIEnv* env) {
  return enter(env, [](Thread& thread) {
    const auto& arguments = vm_options().arguments;
    return new_array_of(thread, *library::classes.string, arguments.size(),
                        [&](size_t i) { return new_string(thread, arguments[i]); });
  });
}

JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, Handle properties) {
  return enter(env, [&](Thread& thread) -> Result<Handle> {
    std::string arguments;
    for (const std::string& argument : vm_options().arguments)
      arguments += (arguments.empty() ? "" : " ") + argument;
    TRY(put_property(thread, properties, "sun.java.command",
                     vm_options().property("sun.java.command").value_or("")));
    TRY(put_property(thread, properties, "sun.jvm.flags", ""));
    TRY(put_property(thread, properties, "sun.jvm.args", arguments));
    return properties;
  });
}

// Where tools look for a VM's files, whatever java.io.tmpdir says.
JVM_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv* env) {
  return enter(env, [](Thread& thread) { return new_string(thread, "/tmp"); });
}

JVM_EXPORT void JVM_GC() {
  enter(current_env(), [](Thread&) { gc::collect(gc::Cause::kSystemGc); });
}

JVM_EXPORT jlong JVM_TotalMemory() {
  return enter(current_env(), [](Thread&) { return static_cast<jlong>(gc::usage().committed); });
}

JVM_EXPORT jlong JVM_FreeMemory() {
  return enter(current_env(), [](Thread&) {
    const gc::HeapUsage usage = gc::usage();
    return static_cast<jlong>(usage.committed - usage.used);
  });
}

JVM_EXPORT jlong JVM_MaxMemory() {
  return enter(current_env(), [](Thread&) { return static_cast<jlong>(gc::usage().max); });
}

JVM_EXPORT jint JVM_ActiveProcessorCount() { return processor_count(); }
JVM_EXPORT jboolean JVM_IsUseContainerSupport() { return vm_options().use_container_support; }

// Whether a control group grants less than the machine would.
JVM_EXPORT jboolean JVM_IsContainerized() {
  cpu_set_t allowed;
  const bool fewer_processors = vm_options().active_processor_count < 0 &&
                                sched_getaffinity(0, sizeof(allowed), &allowed) == 0 &&
                                processor_count() < CPU_COUNT(&allowed);
  return fewer_processors || physical_memory() < static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize;
}

JVM_EXPORT jboolean JVM_IsPreviewEnabled() { return vm_options().enable_preview; }
JVM_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() { return JNI_TRUE; }

// The library's hooks for class data sharing. It is told that no archive is in use or being written, so
// there is nothing to restore, and it builds everything itself.
JVM_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
JVM_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
JVM_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS() { return JNI_FALSE; }
JVM_EXPORT void JVM_InitializeFromArchive() {}

BROMO_UNSUPPORTED(JVM_DefineArchivedModules)
BROMO_UNSUPPORTED(JVM_DumpClassListToFile)
BROMO_UNSUPPORTED(JVM_DumpDynamicArchive)
BROMO_UNSUPPORTED(JVM_LogLambdaFormInvoker)
BROMO_UNSUPPORTED(JVM_LookupLambdaProxyClassFromArchive)
BROMO_UNSUPPORTED(JVM_RegisterLambdaProxyClassForArchiving)

}  // namespace bromo
