#include "runtime/continuations.h"

#include <memory>

#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/monitor_queue.h"
#include "runtime/services.h"
#include "runtime/stack_chunk.h"
#include "runtime/stack_limits.h"
#include "runtime/virtual_threads.h"

namespace bromo {
namespace {

using library::fields;

Ref innermost_continuation(const Thread& thread) {
  return get(thread.carrier_thread, fields.thread_continuation);
}

// Only a virtual thread can take monitors with it, and JNI's belong to the carrier.
Pinned pinned_at(const Thread& thread, const Frame& entry) {
  if (get(continuation_of(entry), fields.continuation_pins) != 0) return Pinned::kCriticalSection;
  const bool keeps_locks = !entry.enters_virtual_thread() && thread.lock_top != entry.interpreted().lock_base;
  return keeps_locks || !thread.jni_locks.empty() ? Pinned::kMonitor : Pinned::kNo;
}

// The call that returns to the newest frame goes to a stub instead, which finds the entry's sp in that frame.
void return_from_entry(Thread& thread, const Frame& entry) {
  thread.lock_top = entry.interpreted().lock_base;
  Frame{thread.last_java_sp, nullptr}.pc() = generated_code.leave_continuation;
  *reinterpret_cast<std::byte**>(thread.last_java_sp) = entry.sp;
}

Result<void> finish_monitor_call(Thread& thread, const Waiter& waiter) {
  if (waiter.purpose == Waiter::Purpose::kEnter) {
    thread.lock_stack[thread.lock_top++] = {*waiter.object, 0};
  } else if (!waiter.is_notified && take_interrupt(thread)) {
    return throw_new(thread, kInterruptedException);
  }
  return {};
}

}  // namespace

Ref continuation_of(const Frame& entry) { return Ref(static_cast<uint32_t>(entry.interpreted().slots()[0])); }

std::optional<Frame> find_entry(Thread& thread, FunctionRef<bool(const Frame&)> is_wanted) {
  std::optional<Frame> found;
  for_each_frame(thread, [&](const Frame& frame) {
    if (frame.enters_continuation() && is_wanted(frame)) found = frame;
    return !found;
  });
  return found;
}

Result<Pinned> freeze(Thread& thread, TopFrame top, FunctionRef<Waiter*()> queue) {
  static thread_local FrameSurvey reused_survey;
  FrameSurvey& survey = reused_survey;
  survey.begin(thread.last_java_sp);
  Frame frame = Frame::at(survey.add_familiar(thread.last_java_sp));
  for (; !frame.enters_continuation(); frame = Frame::at(survey.add_familiar(frame.caller_sp()))) {
    const bool is_waiting = top == TopFrame::kWait && frame.sp == thread.last_java_sp;
    if (frame.code->kind == CodeKind::kEntry || (frame.code->kind == CodeKind::kNative && !is_waiting)) {
      return Pinned::kNative;
    }
    TRY(survey.add(thread, frame));
  }
  if (const Pinned pinned = pinned_at(thread, frame); pinned != Pinned::kNo) return pinned;
  survey.finish(thread, frame.sp, frame.interpreted().lock_base);

  const Handle continuation(reinterpret_cast<Ref*>(frame.interpreted().slots()));
  TRY(StackChunk::reserve(thread, continuation, survey));
  const StackChunk chunk = StackChunk::of(*continuation);
  chunk.store(thread, survey);
  chunk.waiter() = queue();
  return_from_entry(thread, frame);
  return Pinned::kNo;
}

Pinned pinned_within(Thread& thread, Ref scope) {
  if (!innermost_continuation(thread)) return Pinned::kNo;
  for (Frame frame = Frame::at(thread.last_java_sp);; frame = Frame::at(frame.caller_sp())) {
    if (frame.code->kind == CodeKind::kEntry) return Pinned::kNative;
    if (!frame.enters_continuation()) continue;
    const Pinned pinned = pinned_at(thread, frame);
    if (pinned != Pinned::kNo || get(continuation_of(frame), fields.continuation_scope) == scope)
      return pinned;
  }
}

Result<void> pin_continuation(Thread& thread) {
  const Ref continuation = innermost_continuation(thread);
  if (!continuation) return {};
  const int32_t pins = get(continuation, fields.continuation_pins);
  if (pins == INT32_MAX) return throw_message(thread, kIllegalStateException, "pin overflow");
  set(continuation, fields.continuation_pins, pins + 1);
  return {};
}

Result<void> unpin_continuation(Thread& thread) {
  const Ref continuation = innermost_continuation(thread);
  if (!continuation) return {};
  const int32_t pins = get(continuation, fields.continuation_pins);
  if (pins == 0) return throw_message(thread, kIllegalStateException, "not pinned");
  set(continuation, fields.continuation_pins, pins - 1);
  return {};
}

Result<size_t> prepare_to_thaw(Thread& thread, Ref continuation) {
  const StackChunk chunk = StackChunk::of(continuation);
  const size_t bytes = chunk.frame_words() * sizeof(abi::Slot);
  if (!has_room_to_resume(thread, thread.last_java_sp - bytes) ||
      thread.lock_top + chunk.lock_count() >= thread.lock_capacity) {
    return throw_stack_overflow(thread);
  }
  if (chunk.waiter() == nullptr || lock_or_stay_queued(*chunk.waiter())) return bytes;
  set_virtual_state(thread.java_thread, VirtualState::kBlocking);
  return size_t{0};
}

Result<void> thaw(Thread& thread, Ref continuation) {
  const StackChunk chunk = StackChunk::of(continuation);
  chunk.load(reinterpret_cast<abi::Slot*>(thread.last_java_sp) - 1, thread.lock_stack + thread.lock_top,
             thread.lock_top);
  thread.lock_top += chunk.lock_count();
  const std::unique_ptr<Waiter> waiter(chunk.waiter());
  chunk.clear();
  return waiter ? finish_monitor_call(thread, *waiter) : Result<void>();
}

FrozenStack::FrozenStack(Ref continuation) {
  const StackChunk chunk = StackChunk::of(continuation);
  if (!chunk.has_frames()) return;
  frames_.resize(chunk.frame_words());
  locks_.resize(chunk.lock_count() + 1);
  chunk.load(frames_.data(), locks_.data(), 0);
  range_ = {reinterpret_cast<std::byte*>(frames_.data() + 1),
            reinterpret_cast<std::byte*>(frames_.data() + frames_.size()),
            {locks_.data(), chunk.lock_count()}};
  if (chunk.waiter() != nullptr) awaited_monitor_ = *chunk.waiter()->object;
}

}  // namespace bromo
