#include "runtime/thread_registry.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "heap/heap.h"
#include "runtime/threads.h"
#include "support/immortal.h"

namespace bromo {
namespace {

// Address space only: a thread touches just the pages that it uses.
constexpr size_t kHandleCapacity = 16 * kMiB;
constexpr size_t kLeastLockCapacity = 128 * kKiB;
constexpr size_t kSmallestFrame = 16;

constinit std::mutex registry_mutex;
const void* jni_function_table = nullptr;

struct Registry {
  std::vector<Thread*> live;
  std::vector<Thread*> spare;
  uint32_t hash_seed = 0;
};

Thread* make_thread(size_t lock_capacity) {
  const size_t lock_bytes = (1 + lock_capacity) * sizeof(abi::LockEntry);
  void* memory = mmap(nullptr, lock_bytes + kHandleCapacity * sizeof(Ref), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, lock_bytes + kHandleCapacity * sizeof(Ref), MADV_NOHUGEPAGE);
  auto* thread = new Thread();
  thread->lock_stack = static_cast<abi::LockEntry*>(memory) + 1;
  thread->lock_capacity = static_cast<uint32_t>(lock_capacity);
  thread->handle_bottom = reinterpret_cast<Ref*>(thread->lock_stack + lock_capacity);
  thread->handle_limit = thread->handle_bottom + kHandleCapacity;
  return thread;
}

Thread* take_spare(std::vector<Thread*>& spare, size_t lock_capacity) {
  const auto found = std::find_if(spare.rbegin(), spare.rend(), [&](const Thread* thread) {
    return thread->lock_capacity >= lock_capacity;
  });
  if (found == spare.rend()) return nullptr;
  Thread* thread = *found;
  spare.erase(std::prev(found.base()));
  return thread;
}

}  // namespace

void set_jni_functions(const void* functions) { jni_function_table = functions; }

RegistryLock::RegistryLock() {
  if (registry_mutex.try_lock()) return;
  Thread* const self = Thread::current();
  const bool running = self != nullptr && self->activity == abi::Activity::kRunning;
  if (running) self->become_safe();
  registry_mutex.lock();
  if (running) self->become_running();
}

RegistryLock::~RegistryLock() { registry_mutex.unlock(); }

std::span<Thread* const> registered_threads() { return immortal<Registry>().live; }

Thread* register_thread(const RegistryLock& /*lock*/, size_t stack_size) {
  auto& registry = immortal<Registry>();
  const size_t lock_capacity = std::clamp(stack_size / kSmallestFrame, kLeastLockCapacity, 64 * kMiB);
  Thread* thread = take_spare(registry.spare, lock_capacity);
  if (thread == nullptr) thread = make_thread(lock_capacity);
  if (thread == nullptr) return nullptr;

  thread->handle_top = thread->handle_bottom;
  thread->jni_functions = jni_function_table;
  thread->park_permit = false;
  thread->is_daemon = true;
  registry.hash_seed += 0x9e3779b9;
  thread->hash_state = registry.hash_seed | 1;
  gc::attach(thread->mutator);
  registry.live.push_back(thread);
  return thread;
}

void unregister_thread(const RegistryLock& /*lock*/, Thread& thread) {
  auto& registry = immortal<Registry>();
  gc::detach(thread.mutator);
  thread.mutator = {};
  thread.pending_exception = thread.asynchronous_exception = Ref();
  thread.java_thread = thread.carrier_thread = thread.scoped_value_cache = Ref();
  thread.last_java_sp = nullptr;
  thread.jni_frames.clear();
  thread.jni_holes.clear();
  thread.os_id = 0;
  thread.blocked_count = thread.waited_count = 0;
  thread.become_safe();
  std::erase(registry.live, &thread);
  registry.spare.push_back(&thread);
}

}  // namespace bromo
