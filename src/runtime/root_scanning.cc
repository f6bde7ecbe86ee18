#include "runtime/root_scanning.h"

#include <unordered_map>

#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "model/compiled_code.h"
#include "model/method_body.h"
#include "runtime/parking.h"
#include "runtime/safepoint.h"
#include "runtime/services.h"
#include "runtime/stack_walk.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using SlotVisitor = FunctionRef<void(Ref&)>;

// The same few methods are on the stacks at one collection after another.
class FrameMapCache {
 public:
  const classfile::FrameMaps& maps_of(const MethodBody& body) {
    constexpr size_t kCapacity = 4096;
    if (maps_.size() == kCapacity) clear();
    return maps_.try_emplace(&body, *body.constants->file, body.code).first->second;
  }
  void clear() { maps_.clear(); }

 private:
  std::unordered_map<const MethodBody*, classfile::FrameMaps> maps_;
};

Ref& as_ref(abi::Slot& slot) { return reinterpret_cast<Ref&>(slot); }

void visit_interpreter_frame(abi::InterpreterFrame& frame, SlotVisitor visit) {
  const MethodBody& body = *frame.body;
  const classfile::FrameMap map =
      immortal<FrameMapCache>().maps_of(body).at(static_cast<uint32_t>(frame.bcp - body.bytecode));
  map.local_references.for_each([&](uint32_t local) { visit(as_ref(frame.slots()[local])); });
  map.stack_references.for_each([&](uint32_t operand) {
    if (operand < frame.stack_depth) visit(as_ref(frame.slots()[body.local_count + operand]));
  });
}

void visit_arguments(abi::InterpreterFrame& frame, SlotVisitor visit) {
  const Method& method = *frame.body->method;
  abi::Slot* slot = frame.slots();
  if (!method.flags.is_static()) visit(as_ref(*slot++));
  for (const classfile::TypeDescriptor parameter : classfile::MethodDescriptor(method.descriptor())) {
    if (parameter.type() == ValueType::kReference) visit(as_ref(*slot));
    slot += parameter.slots();
  }
}

void visit_frame(const Frame& frame, SlotVisitor visit) {
  if (frame.code->kind == CodeKind::kCompiled) {
    frame.code->compiled->for_each_reference(frame.pc(), frame.sp, visit);
  } else if (frame.code->kind == CodeKind::kInterpreter &&
             frame.interpreted().stack_depth != abi::InterpreterFrame::kEntering) {
    visit_interpreter_frame(frame.interpreted(), visit);
  } else {
    visit_arguments(frame.interpreted(), visit);
  }
}

void keep_code_alive(const Frame& frame, FunctionRef<void(Ref)> keep_alive) {
  if (frame.code->kind == CodeKind::kCompiled) {
    for (const Ref* slot : frame.code->compiled->weak_roots) {
      if (*slot) keep_alive(*slot);
    }
  } else if (const Class& holder = *frame.interpreted().body->method->holder; holder.unloadable) {
    keep_alive(*holder.mirror);
  }
}

void visit_thread_state(Thread& thread, SlotVisitor visit) {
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
      visit_frame(frame, visit_slot);
      keep_code_alive(frame, keep_alive);
      return true;
    });
  });
}

void RuntimeHost::weak_roots_cleared(const gc::WorldStopped& world) {
  sweep_interned_strings();
  immortal<FrameMapCache>().clear();
  class_services.unload_dead_classes(world);
}

void RuntimeHost::references_pending(const gc::WorldStopped& /*world*/) { announce_pending_references(); }

}  // namespace bromo
