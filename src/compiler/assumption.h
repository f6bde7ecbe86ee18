#pragma once

#include <cstdint>

namespace bromo {
class Class;
class Method;
}  // namespace bromo

namespace bromo::compiler {

struct KnownObject;

// An answer about the running VM that compiled code rests on.
struct Assumption {
  enum class Kind : uint8_t {
    // These can stop being true, and the code must then be invalidated.
    kNoSubclass,      // `klass` has no subclass.
    kUniqueMethod,    // For every instance of `klass`, a call of `method` selects `target`.
    kUniqueSubtype,   // Every instance of the abstract class or interface `klass` is a `subtype`.
    kCallSiteTarget,  // The call site `object` has the target `value`.
    // These stay true for the rest of the run.
    kInitialized,    // `klass` is initialised.
    kInlined,        // The code holds the bytecode of `method`.
    kConstantField,  // `object` holds, at `offset`, `value` or else the primitive `bits`.
  };

  Kind kind;
  int32_t offset = 0;
  Class* klass = nullptr;
  Class* subtype = nullptr;
  Method* method = nullptr;
  Method* target = nullptr;
  const KnownObject* object = nullptr;
  const KnownObject* value = nullptr;
  int64_t bits = 0;

  bool can_break() const { return kind <= Kind::kCallSiteTarget; }
  bool operator==(const Assumption&) const = default;
};

// Whether it is true now. Installation asks, and so does whatever may have broken it.
bool holds(const Assumption& assumption);

}  // namespace bromo::compiler
