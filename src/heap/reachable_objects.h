#pragma once

#include "heap/heap.h"

namespace bromo::gc {

// Visits, once each, the objects that threads and strong root slots lead to. Changes nothing in the heap.
void for_each_reachable_object(const WorldStopped& world, Host& host, FunctionRef<void(Ref)> visit);

}  // namespace bromo::gc
