#pragma once

// What JVMTI keeps for each agent. Private to jdk/jvmti/.

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/ref.h"
#include "support/function_ref.h"

namespace bromo::jvmti {

inline std::atomic<jvmtiPhase> phase = JVMTI_PHASE_PRIMORDIAL;

using EventSet = uint64_t;
constexpr EventSet event_bit(jvmtiEvent event) { return EventSet{1} << (event - JVMTI_MIN_EVENT_TYPE_VAL); }

// Never freed, so an event may use one that is being disposed of.
struct Environment : jvmtiEnv {
  struct PerThread {
    const void* storage = nullptr;
    EventSet events = 0;
  };

  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> is_disposed = false;
  std::atomic<const void*> storage = nullptr;

  // Guards the rest. Nobody reaches a safepoint while holding it.
  std::mutex mutex;
  jvmtiCapabilities capabilities{};
  jvmtiEventCallbacks callbacks{};
  EventSet events = 0;                             // Those enabled for all threads.
  std::unordered_map<int64_t, PerThread> threads;  // By Thread.threadId(). It has no blank entries.
  std::vector<std::string> native_prefixes;

  jvmtiCapabilities held() {
    const std::lock_guard lock(mutex);
    return capabilities;
  }
  PerThread state_of(Ref java_thread);
  void update(Ref java_thread, FunctionRef<void(PerThread&)> change);
};

Environment& new_environment();
// Those not disposed of, oldest first. No lock is held.
void for_each_environment(FunctionRef<void(Environment&)> visit);

}  // namespace bromo::jvmti
