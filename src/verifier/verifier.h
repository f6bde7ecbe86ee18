#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/class_file.h"
#include "support/result.h"

namespace bromo::verifier {

// All that verification asks about other classes. Each answer depends only on its arguments and on what the
// verified class's loader finds, so a record of them can stand in for verifying again.
//
// Names are internal ones and never those of arrays. The verified class's own name means that class, even
// if it is hidden. A question fails, with the exception pending, if a class cannot be loaded.
class ClassHierarchy {
 public:
  virtual ~ClassHierarchy() = default;

  // Loads the class.
  virtual Result<bool> is_interface(std::string_view name) = 0;

  // Loads `name`, and then `ancestor` if that is needed. A class is its own subclass. `ancestor` is no
  // interface.
  virtual Result<bool> is_subclass(std::string_view name, std::string_view ancestor) = 0;

  // Whether the verified class has a proper superclass of this name. Loads nothing.
  virtual bool has_superclass_named(std::string_view name) = 0;

  // Whether looking the member up in `holder` and its superclasses finds one that is protected and declared
  // outside the verified class's run-time package. It is a method if the descriptor starts with '('. Asked
  // only when has_superclass_named(holder).
  virtual Result<bool> is_protected_in_other_package(std::string_view holder, std::string_view name,
                                                     std::string_view descriptor) = 0;
};

struct VerifyFailure {
  enum class Kind : uint8_t {
    kThrown,       // A question failed, and its exception is pending.
    kVerify,       // java.lang.VerifyError
    kClassFormat,  // java.lang.ClassFormatError
  };

  Kind kind = Kind::kThrown;
  std::string message;
};

// Verifies every method: against its stack maps from version 50 on, and by inference before that, or when
// version 50's stack maps fail. The class's supertypes must be loaded.
Result<void, VerifyFailure> verify(const classfile::ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace bromo::verifier
