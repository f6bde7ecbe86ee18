#pragma once

// What redefinition may not change. Private to loading/.

#include "loading/redefinition.h"

namespace bromo {

// Checks that `replacement` declares what `current` does. Its methods may come in another order.
// On success they are put in the order of `current`, which a Class relies on.
Result<void, RedefinitionError> match_schema(const classfile::ClassFile& current,
                                             const classfile::ClassFile& replacement);

}  // namespace bromo
