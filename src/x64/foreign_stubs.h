#pragma once

// The machine code of java.lang.foreign. The library has already decided where each value goes.

#include <array>
#include <cstdint>
#include <vector>

#include "classfile/value_type.h"

namespace bromo::x64 {

// A jdk.internal.foreign.abi.VMStorage.
struct Storage {
  enum class Kind : int8_t { kNone = -1, kInteger = 0, kVector = 1, kStack = 3, kPlaceholder = 4 };
  enum Placeholder : int32_t { kTarget, kReturnBuffer, kCapturedState };

  Kind kind;
  int32_t index;  // A register's number, an offset among the stack arguments, or a Placeholder.

  // What a register takes of the buffer through which a struct in two registers is returned.
  uint32_t buffer_size() const { return kind == Kind::kVector ? 16 : 8; }
};

struct ForeignValue {
  ValueType type;
  Storage storage;
};

struct Downcall {
  // A reference is the base of a heap segment or null, and the long after it is the offset.
  std::vector<ForeignValue> arguments;
  std::vector<Storage> results;
  bool is_critical;  // The thread stays running, so nothing moves.
};

// What MethodHandle.linkToNative() jumps to. Null if the code heap is full.
const uint8_t* generate_downcall(const Downcall& call);

// The registers of a call from C. The handler leaves the results in them too.
struct UpcallState {
  std::array<uint64_t, 16> integers;
  std::array<uint64_t, 8> vectors;
  std::byte* stack_arguments;

  uint64_t& at(Storage storage);
};

// A C function that calls `handler(context, state)`. Null if the code heap is full.
using UpcallHandler = void (*)(const void* context, UpcallState& state);
const uint8_t* generate_upcall(UpcallHandler handler, const void* context);

}  // namespace bromo::x64
