#include "runtime/stack_limits.h"

#include <pthread.h>

#include <algorithm>

#include "runtime/exceptions.h"
#include "runtime/stack_walk.h"

namespace bromo {
namespace {

// In eighths of the reserve, from stack_low.
constexpr size_t kThrowingLimit = 3;
constexpr size_t kReservedAccessLimit = 6;
constexpr size_t kOrdinaryLimit = 8;

// A critical section is a few calls deep, so the search for its annotation can be short.
constexpr int kReservedAccessDepth = 32;

uintptr_t limit_at(const Thread& thread, size_t eighths) {
  // Others create stacks too, and some of theirs are tiny.
  const size_t reserve =
      std::min(kStackReserve, static_cast<size_t>(thread.stack_high - thread.stack_low) / 2);
  return reinterpret_cast<uintptr_t>(thread.stack_low) + reserve / 8 * eighths;
}

void move_limit(Thread& thread, size_t eighths) {
  thread.overflow_limit = limit_at(thread, eighths);
  thread.reset_stack_limit();
}

bool is_in_critical_section(Thread& thread) {
  bool found = false;
  int depth = 0;
  for_each_activation(thread, [&](const Activation& activation) {
    found = activation.method->has_reserved_stack;
    return !found && ++depth < kReservedAccessDepth;
  });
  return found;
}

}  // namespace

void set_up_stack(Thread& thread) {
  pthread_attr_t attributes;
  void* low = nullptr;
  size_t size = 0;
  BROMO_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  thread.stack_low = static_cast<std::byte*>(low);
  thread.stack_high = thread.stack_low + size;
  move_limit(thread, kOrdinaryLimit);
}

Result<void> check_stack(Thread& thread) {
  const auto* sp = static_cast<const std::byte*>(__builtin_frame_address(0));
  if (reinterpret_cast<uintptr_t>(sp) > thread.overflow_limit || may_use_reserve(thread, sp)) return {};
  return throw_stack_overflow(thread);
}

bool may_use_reserve(Thread& thread, const std::byte* sp) {
  return reinterpret_cast<uintptr_t>(sp) > limit_at(thread, kReservedAccessLimit) &&
         is_in_critical_section(thread);
}

bool has_room_to_resume(const Thread& thread, const std::byte* sp) {
  return reinterpret_cast<uintptr_t>(sp) > limit_at(thread, kReservedAccessLimit - 1);
}

OverflowHeadroom::OverflowHeadroom(Thread& thread) : thread_(thread) {
  thread.is_throwing_overflow = true;
  move_limit(thread, kThrowingLimit);
}

OverflowHeadroom::~OverflowHeadroom() {
  thread_.is_throwing_overflow = false;
  move_limit(thread_, kOrdinaryLimit);
}

}  // namespace bromo
