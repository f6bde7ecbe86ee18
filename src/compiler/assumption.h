#pragma once

#include <cstdint>

namespace bromo {
struct Class;
struct Method;
}  // namespace bromo

namespace bromo::compiler {

struct KnownObject;

// An answer about the running VM that compiled code rests on.
struct Assumption {
  enum class Kind : uint8_t {
    // These can stop being true, and the code must then be invalidated.
    kNoSubclass,      // `klass` has no subclass.
    kNoOverride,      // No subclass of `klass` overrides `method`.
    kCallSiteTarget,  // The call site `object` has the target `value`.
    // These stay true for the rest of the run.
    kInitialized,    // `klass` is initialised.
    kInlined,        // The code holds the bytecode of `method`.
    kConstantField,  // `object` holds, at `offset`, `value` or else the primitive `bits`.
  };

  Kind kind;
  int32_t offset = 0;
  Class* klass = nullptr;
  Method* method = nullptr;
  const KnownObject* object = nullptr;
  const KnownObject* value = nullptr;
  int64_t bits = 0;

  bool can_break() const { return kind <= Kind::kCallSiteTarget; }
  bool operator==(const Assumption&) const = default;
};

// Whether it is true now. Installation asks, and so does whatever may have broken it.
bool holds(const Assumption& assumption);

}  // namespace bromo::compiler
