#pragma once

// Lists of what to prepare in a boot image, as -Xlog:class+load=trace writes them with no decorations. A line
// starts with a class, with dots or slashes. If a method's name and descriptor follow, that method is
// compiled. A line that names nothing in the image's modules is passed over.

#include <string_view>
#include <vector>

#include "model/method.h"
#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Loads the classes, and returns the methods in the order of their first lines.
Result<std::vector<Method*>> load_listed_classes(Thread& thread, std::string_view list);

// Links the class, with its lambdas and string concatenations.
Result<void> link_with_call_sites(Thread& thread, Class& type);

// Resolves what the method names in the classes loaded so far, since compiled code leaves at an unresolved
// constant. Initialises none of them.
Result<void> resolve_ahead(Thread& thread, Method& method);

}  // namespace bromo
