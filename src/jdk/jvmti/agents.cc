#include "jdk/jvmti/agents.h"

#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "jdk/jni/function_table.h"
#include "jdk/jvmti/environment.h"
#include "jdk/jvmti/events.h"
#include "support/format.h"
#include "support/immortal.h"
#include "support/vm_options.h"

namespace bromo::jvmti {
namespace {

// It does not change once Java runs.
struct Libraries : std::vector<void*> {};

JavaVM* java_vm() {
  JavaVM* vm = nullptr;
  jni::get_java_vm(nullptr, &vm);
  return vm;
}

// One of the JDK's is opened by its real path, so that it finds those that it needs.
std::string path_of(const Agent& agent, const std::string& java_home) {
  if (agent.is_path) return agent.library;
  std::string name = fmt::format("lib{}.so", agent.library);
  const std::unique_ptr<char, decltype(&std::free)> bundled(
      realpath(fmt::format("{}/lib/{}", java_home, name).c_str(), nullptr), std::free);
  return bundled ? bundled.get() : name;
}

Result<void, std::string> load(const Agent& agent, const std::string& java_home) {
  if (agent.library == "jdwp" || agent.library.ends_with("/libjdwp.so")) {
    return std::string(
        "The debug agent (jdwp) needs breakpoints and single steps, which Bromo does not have.\n"
        "For jshell, use `jshell --execution local`.");
  }
  void* const library = dlopen(path_of(agent, java_home).c_str(), RTLD_LAZY);
  if (library == nullptr) {
    return fmt::format("Could not find agent library {} {}, with error: {}", agent.library,
                       agent.is_path ? "in absolute path" : "on the library path", dlerror());
  }
  const auto on_load = reinterpret_cast<decltype(&Agent_OnLoad)>(dlsym(library, "Agent_OnLoad"));
  if (on_load == nullptr)
    return fmt::format("Could not find Agent_OnLoad function in the agent library: {}", agent.library);
  immortal<Libraries>().push_back(library);
  // Agents may keep their options, and write into them.
  char* const options = agent.options.empty() ? nullptr : const_cast<char*>(agent.options.c_str());
  if (on_load(java_vm(), options, nullptr) == JNI_OK) return {};
  return fmt::format("agent library failed Agent_OnLoad: {}", agent.library);
}

}  // namespace

Result<void, std::string> load_agents(const std::string& java_home) {
  phase = JVMTI_PHASE_ONLOAD;
  for (const Agent& agent : vm_options().agents) {
    install_hooks();
    TRY(load(agent, java_home));
  }
  phase = JVMTI_PHASE_PRIMORDIAL;
  return {};
}

void announce_start(Thread& thread) {
  phase = JVMTI_PHASE_START;
  post_vm_start(thread);
}

void announce_initialization(Thread& thread) {
  phase = JVMTI_PHASE_LIVE;
  post_vm_init(thread);
  post_thread_start(thread);
}

void announce_death(Thread& thread) {
  static constinit std::atomic_flag is_announced;
  if (is_announced.test_and_set()) return;
  if (phase == JVMTI_PHASE_LIVE) post_vm_death(thread);
  phase = JVMTI_PHASE_DEAD;
  const SafeScope safe(thread);
  for (void* library : immortal<Libraries>()) {
    if (void* const on_unload = dlsym(library, "Agent_OnUnload"))
      reinterpret_cast<decltype(&Agent_OnUnload)>(on_unload)(java_vm());
  }
}

bool is_live() { return phase == JVMTI_PHASE_LIVE; }

const void* find_agent_symbol(const char* name) {
  for (void* library : immortal<Libraries>()) {
    if (const void* const symbol = dlsym(library, name)) return symbol;
  }
  return nullptr;
}

bool is_jvmti_version(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

jint get_environment(void** environment, jint version) {
  const jint major = version & JVMTI_VERSION_MASK_MAJOR;
  if (major == 0 || major > (jint{JVMTI_VERSION} & JVMTI_VERSION_MASK_MAJOR)) return JNI_EVERSION;
  if (phase != JVMTI_PHASE_ONLOAD && phase != JVMTI_PHASE_LIVE) return JNI_EDETACHED;
  install_hooks();
  *environment = static_cast<jvmtiEnv*>(&new_environment());
  return JNI_OK;
}

}  // namespace bromo::jvmti
