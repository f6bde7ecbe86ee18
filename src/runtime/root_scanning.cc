#include "runtime/root_scanning.h"

#include "runtime/frame_references.h"
#include "runtime/parking.h"
#include "runtime/safepoint.h"
#include "runtime/services.h"
#include "runtime/stack_walk.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace bromo {
namespace {

void visit_thread_state(Thread& thread, FunctionRef<void(Ref&)> visit) {
  for (Ref* slot : {&thread.pending_exception, &thread.java_thread, &thread.carrier_thread,
                    &thread.scoped_value_cache, &thread.awaited_monitor, &thread.asynchronous_exception}) {
    visit(*slot);
  }
  for (Ref* handle = thread.handle_bottom; handle < thread.handle_top; ++handle) visit(*handle);
  for (uint32_t i = 0; i < thread.lock_top; ++i) visit(thread.lock_stack[i].object);
  for (Ref& locked : thread.jni_locks) visit(locked);
}

}  // namespace

void RuntimeHost::stop_the_world(FunctionRef<void(const gc::WorldStopped&)> operation) {
  bromo::stop_the_world(operation);
}

void RuntimeHost::wait_safely(FunctionRef<void()> wait) {
  const SafeScope safe(*Thread::current());
  wait();
}

void RuntimeHost::for_each_mutator(const gc::WorldStopped& world, FunctionRef<void(gc::Mutator&)> visit) {
  for_each_thread(world, [&](Thread& thread) { visit(thread.mutator); });
}

void RuntimeHost::visit_thread_roots(const gc::WorldStopped& world, FunctionRef<void(Ref&)> visit_slot,
                                     FunctionRef<void(Ref)> keep_alive) {
  for_each_thread(world, [&](Thread& thread) {
    visit_thread_state(thread, visit_slot);
    for_each_frame(thread, [&](const Frame& frame) {
      for_each_reference(frame, visit_slot);
      for_each_code_root(frame, [&](const Ref* slot) {
        if (*slot) keep_alive(*slot);
      });
      return true;
    });
  });
}

void RuntimeHost::weak_roots_cleared(const gc::WorldStopped& world) {
  sweep_interned_strings();
  forget_frame_maps(world);
  class_services.unload_dead_classes(world);
}

void RuntimeHost::references_pending(const gc::WorldStopped& /*world*/) { announce_pending_references(); }

}  // namespace bromo
