#pragma once

#include <atomic>
#include <cstdint>

#include "classfile/class_file.h"
#include "model/constant_pool.h"
#include "model/method.h"

namespace bromo {

class Profile;

// What a frame runs: a method's code with its constant pool, and what execution has learnt about it.
// Native methods have one too, with no bytecode and with their arguments as locals.
struct MethodBody {
  Method* method = nullptr;
  const uint8_t* bytecode = nullptr;          // The start of code's instructions.
  ConstantEntry* constant_entries = nullptr;  // Those of `constants`.
  uint32_t local_count = 0;
  uint32_t slot_count = 0;  // Locals and operand stack together, with room to spare; at least 8, and even.
  uint32_t write_permissions = 0;  // The ConstantEntry bits that let putfield and putstatic proceed here.

  // Counted up by the interpreter, without synchronisation.
  uint32_t call_count = 0;
  uint32_t loop_count = 0;

  // One for each invokedynamic, whose two spare operand bytes hold its number in `bytecode`, little-endian.
  ConstantEntry* call_sites = nullptr;

  std::atomic<const void*> native_function = nullptr;  // Null until bound.
  std::atomic<CompiledCode*> compiled = nullptr;
  std::atomic<Profile*> profile = nullptr;

  ConstantPool* constants = nullptr;
  classfile::Code code;  // With subroutines inlined.

  // The source line, or -1 if unknown.
  int32_t line_at(uint32_t bci) const;
};

}  // namespace bromo
