// The invocation API, and the two hooks that a program which embeds the VM may give it.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "jdk/boot.h"
#include "jdk/jni/function_table.h"
#include "jdk/jvmti/agents.h"
#include "runtime/exceptions.h"
#include "runtime/thread_hooks.h"
#include "runtime/threads.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo::jni {
namespace {

enum class VmState : uint8_t { kAbsent, kBooting, kRunning, kGone };
std::atomic<VmState> vm_state = VmState::kAbsent;

void (*exit_hook)(jint status) = nullptr;
jint (*print_hook)(FILE* file, const char* format, va_list arguments) = nullptr;

// Agents may attach their threads before JNI_CreateJavaVM returns.
bool is_usable() { return vm_state == VmState::kRunning || jvmti::is_live(); }

bool is_supported(jint version) {
  constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
  return std::find(std::begin(kVersions), std::end(kVersions), version) != std::end(kVersions);
}

template <bool daemon>
jint attach(JavaVM* /*vm*/, void** env, void* raw_arguments) {
  if (Thread* attached = Thread::current()) {
    *env = env_of(*attached);
    return JNI_OK;
  }
  if (!is_usable()) return JNI_ERR;
  JavaVMAttachArgs arguments{};
  if (const auto* given = static_cast<JavaVMAttachArgs*>(raw_arguments);
      given && is_supported(given->version)) {
    arguments = *given;
  }
  Thread& thread = attach_current_thread();
  const std::string_view name = arguments.name != nullptr ? arguments.name : "";
  const bool adopted = [&] {
    const HandleScope scope(thread);
    return adopt_as_java_thread(thread, name, to_handle(arguments.group), daemon).ok();
  }();
  if (!adopted) {
    thread.pending_exception = Ref();
    detach_current_thread();
    return JNI_ERR;
  }
  if (const auto started = thread_started_hook.load()) started(thread);
  thread.become_safe();
  *env = env_of(thread);
  return JNI_OK;
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::current();
  if (thread == nullptr) return JNI_OK;
  if (thread->last_java_sp != nullptr || vm_state == VmState::kGone) return JNI_ERR;
  thread->become_running();
  detach_current_thread();
  return JNI_OK;
}

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (jvmti::is_jvmti_version(version)) return jvmti::get_environment(env, version);
  Thread* thread = Thread::current();
  if (thread == nullptr || vm_state == VmState::kGone) return JNI_EDETACHED;
  if (!is_supported(version)) return JNI_EVERSION;
  *env = env_of(*thread);
  return JNI_OK;
}

jint destroy(JavaVM* vm) {
  void* env = nullptr;
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_24, name, nullptr};
  if (vm_state != VmState::kRunning || attach<false>(vm, &env, &arguments) != JNI_OK) return JNI_ERR;
  Thread& thread = Thread::from_jni_env(env);
  if (thread.last_java_sp != nullptr) return JNI_ERR;
  thread.become_running();
  shut_down_vm(thread);
  vm_state = VmState::kGone;
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationTable{nullptr,       nullptr, nullptr, destroy,
                                               attach<false>, detach,  get_env, attach<true>};
constinit JavaVM java_vm{&kInvocationTable};

// Takes the hooks out of the options.
std::vector<std::string_view> read_options(const JavaVMInitArgs& arguments) {
  std::vector<std::string_view> options;
  for (jint i = 0; i < arguments.nOptions; ++i) {
    const auto& [text, hook] = arguments.options[i];
    const std::string_view option = text;
    if (option == "exit") {
      exit_hook = reinterpret_cast<decltype(exit_hook)>(hook);
    } else if (option == "vfprintf") {
      print_hook = reinterpret_cast<decltype(print_hook)>(hook);
    } else if (option != "abort") {
      options.push_back(option);
    }
  }
  return options;
}

// How JDK 1.1's arguments began. The launcher still asks for them, to learn the default stack size.
struct AncientInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

}  // namespace

jint get_java_vm(JNIEnv* /*env*/, JavaVM** vm) {
  *vm = &java_vm;
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  const jint version = *static_cast<jint*>(arguments);
  if (version != JNI_VERSION_1_1) return is_supported(version) ? JNI_OK : JNI_ERR;
  auto& ancient = *static_cast<AncientInitArgs*>(arguments);
  ancient.version = JNI_VERSION_1_2;
  ancient.java_stack_size = static_cast<jint>(vm_options().thread_stack_size);
  return JNI_ERR;
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  const auto& arguments = *static_cast<JavaVMInitArgs*>(raw_arguments);
  if (arguments.version == JNI_VERSION_1_1 || !is_supported(arguments.version)) return JNI_EVERSION;
  VmState found = VmState::kAbsent;
  if (!vm_state.compare_exchange_strong(found, VmState::kBooting)) {
    return found == VmState::kGone ? JNI_ERR : JNI_EEXIST;
  }
  Result<Thread*, std::string> booted =
      boot_vm(read_options(arguments), arguments.ignoreUnrecognized != JNI_FALSE);
  if (!booted.ok()) {
    write_text(STDERR_FILENO, booted.error() + "\n");
    vm_state = VmState::kGone;
    return JNI_ERR;
  }
  Thread& thread = *booted.value();
  thread.become_safe();
  *vm = &java_vm;
  *env = env_of(thread);
  vm_state = VmState::kRunning;
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = is_usable();
  if (count != nullptr) *count = exists ? 1 : 0;
  if (exists && capacity > 0) vms[0] = &java_vm;
  return JNI_OK;
}

JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return static_cast<jboolean>(is_supported(version));
}

// Nothing needs to be recorded before the shutdown hooks run.
JVM_EXPORT void JVM_BeforeHalt() {}

JVM_EXPORT void JVM_Halt(jint status) {
  jvmti::announce_death(NativeCaller(current_env()).thread);
  if (exit_hook != nullptr) exit_hook(status);
  std::exit(status);
}

JVM_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return (print_hook != nullptr ? print_hook : std::vfprintf)(file, format, arguments);
}

// Unlike vsnprintf, it fails when the text does not fit.
JVM_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<ssize_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

JVM_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace bromo::jni
