#pragma once

// Loader constraints, JVMS 5.3.4. Private to loading/.

#include <string_view>

#include "model/class.h"

namespace bromo {

// Demands that two loaders agree on every class in a field or method descriptor. Returns the name of one on
// which they cannot, or nothing.
std::string_view constrain_descriptor(std::string_view descriptor, Loader& first, Loader& second);

// `loader` is about to record `type`. Returns the different class that a constraint demands, or null.
// The caller holds loading_mutex().
const Class* settle_constraint(const Loader& loader, const Class& type);

// Forgets loaders and classes that have died, before they are freed. The world is stopped.
void purge_constraints();

}  // namespace bromo
