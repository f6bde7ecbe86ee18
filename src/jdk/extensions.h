#pragma once

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// With -Djava.ext.dirs, gives the platform loader the jars in those folders as its class path.
Result<void> install_extensions(Thread& thread);

}  // namespace bromo
