#pragma once

// Only fmt's light header is exposed; format.cc compiles the rest once.
#include <fmt/core.h>  // IWYU pragma: export

#include <string>
