#pragma once

// Replacing the code of loaded classes. A Method keeps its identity and gets a new MethodBody, so no table,
// constant or handle that names it has to change. Frames that are running finish in the old body.

#include <optional>
#include <span>

#include "classfile/class_file.h"
#include "model/class.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

enum class RedefinitionError : uint8_t {
  kUnmodifiable,
  kMalformed,
  kUnsupportedVersion,
  kOtherName,
  kSupertypesChanged,
  kClassFlagsChanged,
  kClassAttributeChanged,
  kFieldsChanged,
  kMethodAdded,
  kMethodDeleted,
  kMethodFlagsChanged,
  kUnverifiable,
  kOutOfMemory,
};

struct Redefinition {
  Class* type;
  std::optional<classfile::Bytes> bytes;  // Absent to retransform the class.
};

bool is_modifiable(const Class& type);

// Lets agents transform each file, then changes all the classes at once, or none. The caller keeps them
// loaded. Leaves no exception pending.
Result<void, RedefinitionError> redefine_classes(Thread& thread, std::span<const Redefinition> requests);

}  // namespace bromo
