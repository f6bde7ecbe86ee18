#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classfile/code.h"
#include "support/result.h"

namespace bromo::classfile {

// Code that owns its tables.
struct RewrittenCode {
  std::vector<uint8_t> bytecode;
  std::vector<ExceptionHandler> handlers;
  std::vector<LineNumber> line_numbers;
  std::vector<LocalVariable> local_variables;
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;

  Code view() const { return {bytecode, handlers, line_numbers, local_variables, max_stack, max_locals}; }
};

// Only verified code from before version 51 can answer yes, so there is no need to ask about later code.
bool has_subroutines(const Code& code);

// Equivalent code with no jsr or ret, from verified code. Fails, saying why, if that would not fit a method.
Result<RewrittenCode, std::string> inline_subroutines(const Code& code);

}  // namespace bromo::classfile
