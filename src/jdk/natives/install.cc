#include "jdk/natives/install.h"

#include <span>
#include <string_view>

#include "jdk/foreign/natives.h"
#include "jdk/invoke/natives.h"
#include "jdk/jni/function_table.h"
#include "jdk/natives/tables.h"
#include "jdk/zip/natives.h"
#include "loading/native_linking.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace bromo {
namespace {

// The compiler has no intrinsics for the Vector API, which then runs its plain Java forms.
Result<Handle> vector_features(Thread& thread) { return new_string(thread, ""); }
jint max_lane_count(Thread& /*thread*/) { return -1; }

constexpr std::string_view kVectorSupport = "jdk/internal/vm/vector/VectorSupport";
constexpr VmNative kVectorNatives[] = {
    native<vector_features>(kVectorSupport, "getCPUFeatures"),
    native<max_lane_count>(kVectorSupport, "getMaxLaneCount"),
};

// Our natives are bound at their first call, so their class has nothing to register.
jint register_nothing() { return 0; }

const void* find_native(const Method& method) {
  const std::string_view name = method.name();
  for (const std::span<const VmNative> table :
       {object_natives(), unsafe_natives(), unsafe_memory_natives(), method_handle_natives(), perf_natives(),
        linker_natives(), arena_natives(), zip_natives(), std::span<const VmNative>(kVectorNatives)}) {
    for (const VmNative& candidate : table) {
      if (candidate.holder != method.holder->name) continue;
      if (name == "registerNatives") return reinterpret_cast<const void*>(register_nothing);
      if (candidate.name == name &&
          (candidate.descriptor.empty() || candidate.descriptor == method.descriptor())) {
        return candidate.address();
      }
    }
  }
  return nullptr;
}

}  // namespace

void install_jni() {
  set_jni_functions(&jni::fill_function_table());
  find_vm_native = find_native;
}

}  // namespace bromo
