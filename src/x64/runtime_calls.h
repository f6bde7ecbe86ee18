#pragma once

// The C++ behind BROMO_RUNTIME_ENTRIES. Each leaves its exception pending, for the stub to find.

#include <cstdint>

#include "abi/frames.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "support/result.h"

namespace bromo::x64 {

// What generated code gets of a call that may have thrown.
inline abi::Slot to_slot(Result<Handle> object) { return object.ok() ? (*object.value()).bits() : 0; }

// Generated code tests the thread's pending_exception instead.
template <typename Outcome>
void leave_pending(const Outcome& /*outcome*/) {}

namespace runtime_calls {

void poll(Thread& thread);
abi::Slot new_instance(Thread& thread, ClassId type);
abi::Slot new_array(Thread& thread, ClassId type, int32_t length);
abi::Slot new_multi_array(Thread& thread, ClassId type, Ref lengths);
abi::Slot clone(Thread& thread, Ref object);
void array_copy(Thread& thread, Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count);
void initialize_class(Thread& thread, ClassId type);
void monitor_enter(Thread& thread, Ref object);

void throw_exception(Thread& thread, Ref exception);
void throw_null_pointer(Thread& thread);
void throw_division_by_zero(Thread& thread);
void throw_index(Thread& thread, int32_t index, int32_t length);
void throw_negative_size(Thread& thread, int32_t length);
void throw_cast(Thread& thread, Ref object, ClassId wanted);
void throw_store(Thread& thread, Ref value);
void throw_not_implemented(Thread& thread, Ref receiver, ClassId interface);
void throw_abstract(Thread& thread, Ref receiver, Method& method);
void throw_overflow(Thread& thread);

}  // namespace runtime_calls
}  // namespace bromo::x64
