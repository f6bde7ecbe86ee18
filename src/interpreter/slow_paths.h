#pragma once

// What the templates leave to C++. Unless a comment says otherwise, these are runtime calls.

#include "abi/frames.h"
#include "model/constant_pool.h"

namespace bromo::interpreter::slow_paths {

ConstantEntry resolve(Thread& thread, abi::InterpreterFrame& frame);
abi::Slot new_multi_array(Thread& thread, abi::InterpreterFrame& frame);
void monitor_exit(Thread& thread, abi::InterpreterFrame& frame, Ref object);
void throw_unbalanced_locks(Thread& thread);

bool method_is_warm(Thread& thread, abi::InterpreterFrame& frame);  // Whether the method has a new entry.
const void* loop_is_warm(Thread& thread, abi::InterpreterFrame& frame);

// Moves the frame to the handler of the pending exception. If it has none, releases the frame's locks and
// returns false, with an exception still pending.
bool enter_handler(Thread& thread, abi::InterpreterFrame& frame);

// A leaf: moves the frame past its invoke, which gave `result`.
void complete_invoke(abi::InterpreterFrame& frame, abi::Slot result);

}  // namespace bromo::interpreter::slow_paths
