#include "x64/runtime_calls.h"

#include <span>
#include <vector>

#include "loading/link_errors.h"
#include "loading/linking.h"
#include "model/object.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/safepoint.h"

namespace bromo::x64::runtime_calls {
namespace {

template <typename... Args>
void raise(Thread& thread, ExceptionName type, Args... args) {
  const HandleScope scope(thread);
  leave_pending(throw_message(thread, type, args...));
}

}  // namespace

void poll(Thread& thread) {
  const HandleScope scope(thread);
  leave_pending(handle_poll(thread));
}

abi::Slot new_instance(Thread& thread, ClassId type) {
  const HandleScope scope(thread);
  return to_slot(bromo::new_instance(thread, class_at(type)));
}

abi::Slot new_array(Thread& thread, ClassId type, int32_t length) {
  const HandleScope scope(thread);
  return to_slot(bromo::new_array(thread, class_at(type), length));
}

abi::Slot new_multi_array(Thread& thread, ClassId type, Ref lengths) {
  const HandleScope scope(thread);
  const std::span<const int32_t> movable = array_elements<int32_t>(lengths);
  const std::vector<int32_t> copy(movable.begin(), movable.end());
  return to_slot(bromo::new_multi_array(thread, class_at(type), copy));
}

abi::Slot clone(Thread& thread, Ref object) {
  const HandleScope scope(thread);
  return to_slot(clone_object(thread, Handle(thread, object)));
}

void array_copy(Thread& thread, Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const HandleScope scope(thread);
  leave_pending(copy_array(thread, Handle(thread, from), from_index, Handle(thread, to), to_index, count));
}

void initialize_class(Thread& thread, ClassId type) {
  const HandleScope scope(thread);
  leave_pending(bromo::initialize_class(thread, class_at(type)));
}

void monitor_enter(Thread& thread, Ref object) {
  const HandleScope scope(thread);
  leave_pending(enter_monitor(thread, Handle(thread, object)));
}

void throw_exception(Thread& thread, Ref exception) { leave_pending(throw_object(thread, exception)); }

void throw_null_pointer(Thread& thread) {
  const HandleScope scope(thread);
  leave_pending(throw_new(thread, kNullPointerException));
}

void throw_division_by_zero(Thread& thread) { raise(thread, kArithmeticException, "/ by zero"); }

void throw_index(Thread& thread, int32_t index, int32_t length) {
  const HandleScope scope(thread);
  leave_pending(throw_index_out_of_bounds(thread, index, length));
}

void throw_negative_size(Thread& thread, int32_t length) {
  raise(thread, kNegativeArraySizeException, fmt::format("{}", length));
}

void throw_cast(Thread& thread, Ref object, ClassId wanted) {
  const HandleScope scope(thread);
  leave_pending(throw_class_cast(thread, class_of(object), class_at(wanted)));
}

void throw_store(Thread& thread, Ref value) {
  const HandleScope scope(thread);
  leave_pending(throw_array_store(thread, class_of(value)));
}

void throw_not_implemented(Thread& thread, Ref receiver, ClassId interface) {
  const HandleScope scope(thread);
  leave_pending(throw_missing_interface(thread, class_of(receiver), class_at(interface)));
}

void throw_abstract(Thread& thread, Ref receiver, Method& method) {
  const HandleScope scope(thread);
  leave_pending(throw_selection_error(thread, class_of(receiver), method));
}

void throw_overflow(Thread& thread) {
  const HandleScope scope(thread);
  leave_pending(throw_stack_overflow(thread));
}

}  // namespace bromo::x64::runtime_calls
