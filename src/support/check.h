#pragma once

#include <string_view>

namespace bromo {

// Stops the process for a fault that only a bug in the VM can cause.
[[noreturn, gnu::cold]] void fatal(std::string_view message, const char* file = __builtin_FILE(),
                                   int line = __builtin_LINE());

// Lets the runtime add Java frames to what fatal() prints.
void set_fatal_reporter(void (*report)(std::string_view message));

}  // namespace bromo

#define BROMO_CHECK(condition) \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() : ::bromo::fatal("check failed: " #condition))

// For hot paths: evaluated only in builds without NDEBUG.
#ifdef NDEBUG
#define BROMO_DCHECK(condition) static_cast<void>(sizeof(static_cast<bool>(condition)))
#else
#define BROMO_DCHECK(condition) BROMO_CHECK(condition)
#endif
