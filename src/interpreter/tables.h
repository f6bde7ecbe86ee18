#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "classfile/value_type.h"
#include "interpreter/interpreter.h"
#include "x64/entries.h"

// The address of a member of tables(), for use inside a MacroAssembler.
#define BROMO_TABLES(member) \
  at_base(x64::kEntryTableEnd + static_cast<Displacement>(offsetof(Tables, member)))

namespace bromo::interpreter {

// Whether rax holds a copy of the value on top of the operand stack.
enum class Top : uint8_t { kInMemory, kInRegister };

// The interpreter's own state, which lies within reach of the base register.
struct Tables {
  using Templates = std::array<const uint8_t*, 256>;

  std::array<Templates, 2> templates;                  // By Top, then by opcode.
  std::array<uint8_t, kValueTypeCount> operand_bytes;  // By ValueType.
  Tiering tiering;
  ResumePoints resume_points;
  const uint8_t* entry;
};

inline Tables& tables() { return *at_displacement<Tables>(x64::kEntryTableEnd); }

}  // namespace bromo::interpreter
