#pragma once

#include <cstdint>
#include <span>

#include "classfile/big_endian.h"

namespace bromo::classfile {

struct ExceptionHandler {
  U2 start;
  U2 end;  // Exclusive.
  U2 handler;
  U2 catch_type;  // A Class constant, or 0 to catch everything.

  bool covers(uint32_t bci) const { return start <= bci && bci < end; }
};

struct LineNumber {
  U2 start;
  U2 line;
};

struct LocalVariable {
  U2 start;
  U2 length;
  U2 name_index;
  U2 descriptor_index;
  U2 slot;
};

// A method's code, as views into a ClassFile or into whatever rewrote it.
struct Code {
  std::span<const uint8_t> bytecode;
  std::span<const ExceptionHandler> handlers;
  std::span<const LineNumber> line_numbers;
  std::span<const LocalVariable> local_variables;
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;

  int line_at(uint32_t bci) const;  // -1 if there is no table.
};

}  // namespace bromo::classfile
