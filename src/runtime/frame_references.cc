#include "runtime/frame_references.h"

#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <unordered_map>

#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "model/compiled_code.h"
#include "model/method_body.h"
#include "support/immortal.h"

namespace bromo {
namespace {

using SlotVisitor = FunctionRef<void(Ref&)>;

// The same few methods are on the stacks at one collection after another.
struct FrameMapCache {
  static constexpr size_t kCapacity = 4096;

  std::mutex mutex;
  std::unordered_map<const MethodBody*, classfile::FrameMaps> maps;
};

// Recent answers for frames of at most 64 slots, which carriers of virtual threads share without a lock. An
// entry that two of them write at once fails its check (Hyatt and Mann, 2002).
struct RecentMap {
  std::atomic<uint64_t> slots_xor_key;
  std::atomic<uint64_t> slots;
};
constexpr unsigned kRecentMapBits = 10;
constinit std::array<RecentMap, 1U << kRecentMapBits> recent_maps{};

// Visits the slots, of locals and operands alike, that hold references before the frame's instruction.
void for_each_mapped_slot(const abi::InterpreterFrame& frame, FunctionRef<void(uint32_t)> visit) {
  const MethodBody& body = *frame.body;
  auto& cache = immortal<FrameMapCache>();
  std::unique_lock lock(cache.mutex);
  if (cache.maps.size() == FrameMapCache::kCapacity) cache.maps.clear();
  const classfile::FrameMap map = cache.maps.try_emplace(&body, *body.constants->file, body.code)
                                      .first->second.at(static_cast<uint32_t>(frame.bcp - body.bytecode));
  lock.unlock();
  map.local_references.for_each(visit);
  map.stack_references.for_each([&](uint32_t operand) { visit(body.local_count + operand); });
}

uint64_t mapped_slots(const abi::InterpreterFrame& frame) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const uint64_t key = scatter(frame.bcp);
  RecentMap& recent = recent_maps[key >> (64 - kRecentMapBits)];
  uint64_t slots = recent.slots.load(kRelaxed);
  if ((recent.slots_xor_key.load(kRelaxed) ^ slots) == key) return slots;
  slots = 0;
  for_each_mapped_slot(frame, [&](uint32_t slot) { slots |= uint64_t{1} << slot; });
  recent.slots.store(slots, kRelaxed);
  recent.slots_xor_key.store(slots ^ key, kRelaxed);
  return slots;
}

Ref& as_ref(abi::Slot& slot) { return reinterpret_cast<Ref&>(slot); }

void visit_interpreter_frame(abi::InterpreterFrame& frame, SlotVisitor visit) {
  const auto visit_if_in_use = [&](uint32_t slot) {
    if (slot < frame.body->local_count + frame.stack_depth) visit(as_ref(frame.slots()[slot]));
  };
  if (frame.body->slot_count > 64) return for_each_mapped_slot(frame, visit_if_in_use);
  for (uint64_t slots = mapped_slots(frame); slots != 0; slots &= slots - 1) {
    visit_if_in_use(std::countr_zero(slots));
  }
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

}  // namespace

void for_each_reference(const Frame& frame, SlotVisitor visit) {
  if (frame.code->kind == CodeKind::kCompiled) {
    frame.code->compiled->for_each_reference(frame.pc(), frame.sp, visit);
  } else if (frame.code->kind == CodeKind::kInterpreter &&
             frame.interpreted().stack_depth != abi::InterpreterFrame::kEntering) {
    visit_interpreter_frame(frame.interpreted(), visit);
  } else {
    visit_arguments(frame.interpreted(), visit);
  }
}

void for_each_code_root(const Frame& frame, FunctionRef<void(const Ref*)> visit) {
  if (frame.code->kind == CodeKind::kCompiled) {
    const CompiledCode& code = *frame.code->compiled;
    for (const Ref* slot : code.weak_roots) visit(slot);
    if (code.anchor != nullptr) visit(code.anchor);
  } else if (const Class& holder = *frame.interpreted().body->method->holder; holder.unloadable) {
    visit(holder.mirror);
  }
}

void forget_frame_maps(const gc::WorldStopped& /*world*/) {
  immortal<FrameMapCache>().maps.clear();
  for (RecentMap& recent : recent_maps) {
    recent.slots.store(0, std::memory_order_relaxed);
    recent.slots_xor_key.store(0, std::memory_order_relaxed);
  }
}

}  // namespace bromo
