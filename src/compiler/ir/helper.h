#pragma once

#include <cstdint>
#include <string_view>

namespace bromo::compiler {

// What CallRuntime and CallLeaf can call, with the arguments in the comment. A class is passed as its id.
// clang-format off
#define BROMO_HELPERS(X)                                                                    \
  X(InitializeClass)    /* class */                                                         \
  X(NewMultiArray)      /* array class, int[] of lengths: the array */                      \
  X(RegisterFinalizer)  /* object */                                                        \
  X(ThrowNullPointer)                                                                       \
  X(ThrowDivisionByZero)                                                                    \
  X(ThrowIndexOutOfBounds) /* index, length */                                              \
  X(ThrowNegativeArraySize) /* length */                                                    \
  X(ThrowClassCast)     /* object, class */                                                 \
  X(ThrowArrayStore)    /* the value */
// clang-format on

enum class Helper : uint8_t {
#define BROMO_HELPER(name) k##name,
  BROMO_HELPERS(BROMO_HELPER)
#undef BROMO_HELPER
};

std::string_view name_of(Helper helper);

}  // namespace bromo::compiler
