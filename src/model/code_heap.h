#pragma once

#include <cstddef>
#include <cstdint>

namespace bromo {

struct CompiledCode;

// Tells the stack walker what kind of frame a return address belongs to.
enum class CodeKind : uint8_t {
  kStub,         // Has no frame that a walk can meet.
  kEntry,        // The call from C++ into Java: an abi::EntryFrame.
  kInterpreter,  // An abi::InterpreterFrame.
  kNative,       // A native method's wrapper: an abi::InterpreterFrame too, with the arguments as its locals.
  kCompiled,
};

// A run of executable memory. The instructions follow this header.
struct alignas(32) CodeBlob {
  CodeKind kind;
  uint32_t size;           // Of the instructions.
  const char* name;        // Not owned. For crash reports; may be null.
  CompiledCode* compiled;  // For kCompiled.

  uint8_t* begin() const { return reinterpret_cast<uint8_t*>(const_cast<CodeBlob*>(this) + 1); }
  uint8_t* end() const { return begin() + size; }
};

// All code lies within 2 GiB, so blobs reach each other with 32-bit displacements. Thread-safe.
// Returns null when the code heap is full; a reserve is kept for all kinds but kCompiled.
CodeBlob* allocate_code(CodeKind kind, size_t size, const char* name);
void free_code(CodeBlob& blob);

// Null outside the code heap. Takes no lock, so signal handlers may call it.
CodeBlob* find_code(const void* pc);

size_t code_heap_used();

}  // namespace bromo
