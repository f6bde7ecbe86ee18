// Closing a shared arena. It is marked closed by now, and its memory is freed when closeScope0() returns.
//
// A @Scoped method checks the mark and then makes one access, and the compiler carries no such check across
// a safepoint. So only a thread that is inside one, with this arena, could touch the memory, and only until
// it leaves.

#include <sched.h>

#include <vector>

#include "jdk/foreign/natives.h"
#include "runtime/frame_references.h"
#include "runtime/safepoint.h"
#include "runtime/stack_walk.h"
#include "runtime/threads.h"

namespace bromo {
namespace {

// A @Scoped method keeps its session reachable to its end.
bool holds(const Frame& frame, Ref session) {
  bool found = false;
  for_each_reference(frame, [&](Ref& slot) { found = found || slot == session; });
  for_each_code_root(frame, [&](const Ref* slot) { found = found || *slot == session; });
  return found;
}

bool is_accessing(Thread& thread, Ref session) {
  constexpr int kDeepestScopedCall = 10;
  int depth = 0;
  bool found = false;
  for_each_activation(thread, [&](const Activation& activation) {
    found = activation.method->is_scoped && holds(activation.frame, session);
    return !found && ++depth < kDeepestScopedCall;
  });
  return found;
}

void close_scope(Thread& thread, Handle /*access*/, Handle session) {
  std::vector<Thread*> accessing;
  stop_the_world([&](const gc::WorldStopped& world) {
    for_each_thread(world, [&](Thread& other) {
      if (is_accessing(other, *session)) accessing.push_back(&other);
    });
  });
  while (!accessing.empty()) {
    {
      const SafeScope safe(thread);
      sched_yield();
    }
    stop_the_world([&](const gc::WorldStopped& /*world*/) {
      std::erase_if(accessing, [&](Thread* other) { return !is_accessing(*other, *session); });
    });
  }
}

constexpr VmNative kNatives[] = {native<close_scope>("jdk/internal/misc/ScopedMemoryAccess", "closeScope0")};

}  // namespace

std::span<const VmNative> arena_natives() { return kNatives; }

}  // namespace bromo
