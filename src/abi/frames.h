#pragma once

// A frame's sp is the value of rsp while it runs. It is 16-byte aligned; the frame's return address lies at
// sp + size, and its caller's sp just above that. While it calls, the address to resume at lies at sp - 8.

#include <cstddef>
#include <cstdint>

#include "model/ref.h"

namespace bromo {
struct MethodBody;
}

namespace bromo::abi {

// A local, operand or argument. A reference fills the low half and has zero above; an int or float leaves the
// upper half undefined; a long or double fills the first of its two slots.
using Slot = uint64_t;

// Followed by body->slot_count slots: the locals, then the operand stack, which grows upwards.
struct InterpreterFrame {
  // The stack_depth before the first instruction, while all the arguments are still wanted, used or not.
  static constexpr uint32_t kEntering = UINT32_MAX;

  MethodBody* body;
  const uint8_t* bcp;  // The instruction being run.
  // Operand slots to scan, against the map of the state before that instruction. During a call to Java, it
  // excludes the arguments. During a call to C++, it includes whichever operands are still needed.
  uint32_t stack_depth;
  uint32_t lock_base;  // The thread's lock_top on entry, before a synchronized method took its lock.

  Slot* slots() { return reinterpret_cast<Slot*>(this + 1); }
  static constexpr size_t size_for(uint32_t slot_count) {
    return sizeof(InterpreterFrame) + slot_count * sizeof(Slot);
  }
};
static_assert(sizeof(InterpreterFrame) % 16 == 8);

// The bottom of the frame through which C++ calls Java. A walk goes on at the Java frames below that C++.
struct EntryFrame {
  std::byte* previous_java_sp;  // Null at the bottom of the stack.
};

}  // namespace bromo::abi
