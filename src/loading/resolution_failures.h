#pragma once

// Once resolving an entry has thrown a LinkageError, it always does, and once it has succeeded, it always has
// the same result (JVMS 5.4.3). Private to loading/.

#include "model/constant_pool.h"
#include "runtime/thread.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo {

// Runs `resolve`, unless the entry is settled, and settles it. If threads race, all get the first outcome.
Result<ConstantEntry> resolve_once(Thread& thread, ConstantPool& pool, ConstantEntry& entry,
                                   FunctionRef<Result<ConstantEntry>()> resolve);

}  // namespace bromo
