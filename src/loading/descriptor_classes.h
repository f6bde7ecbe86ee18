#pragma once

// The mirrors of the types that a descriptor names, as one loader finds them.

#include <string_view>

#include "runtime/handle.h"
#include "support/result.h"

namespace bromo {

struct DescriptorClasses {
  Thread& thread;
  Loader& loader;
  const Class* accessor = nullptr;  // If given, it must have access to each class.

  // For a field descriptor or "V".
  Result<Handle> type(std::string_view descriptor) const;
  // A Class[].
  Result<Handle> parameters(std::string_view method_descriptor) const;
  Result<Handle> result(std::string_view method_descriptor) const;
};

}  // namespace bromo
