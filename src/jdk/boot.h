#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

// Brings up the VM and the class library on the calling thread, which becomes "main" and is running on
// return. The error is text for the user.
Result<Thread*, std::string> boot_vm(std::span<const std::string_view> options, bool ignore_unrecognized);

// Waits for the other threads that are not daemons, runs the shutdown hooks, and detaches the thread.
void shut_down_vm(Thread& thread);

// What System.getProperties() starts from.
const std::vector<std::pair<std::string, std::string>>& system_properties();

}  // namespace bromo
