#pragma once

#include <mutex>

#include "model/class.h"

namespace bromo {

// Guards every class's subclass and implementor links. Nobody reaches a safepoint while holding it.
std::mutex& hierarchy_mutex();

// Both want the mutex held.
void add_to_hierarchy(Class& type);
void remove_from_hierarchy(Class& type);

}  // namespace bromo
