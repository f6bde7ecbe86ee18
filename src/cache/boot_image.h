#pragma once

// The VM's side of the boot image: its classes, objects and interned strings. jdk/image/ sees to the
// library's.

#include <string>
#include <string_view>

#include "heap/heap.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo::cache {

// No Java can run afterwards. No class may be unloadable.
Result<void, std::string> write_boot_image(const gc::WorldStopped& world, const std::string& path,
                                           const std::string& java_home, std::string_view conditions,
                                           std::string_view code);

// Takes the place of loading the library's classes. On an error, which says why, nothing has changed.
Result<void, std::string> map_boot_image(
    const std::string& path, const std::string& java_home,
    FunctionRef<Result<void, std::string>(std::string_view)> check_conditions);

}  // namespace bromo::cache
