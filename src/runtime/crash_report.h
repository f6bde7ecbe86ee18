#pragma once

#include <ucontext.h>

#include <string_view>

namespace bromo {

// Both write the native and Java frames to stderr and to -XX:ErrorFile, and abort.
[[noreturn]] void report_fault(std::string_view what, const ucontext_t& context);
[[noreturn]] void report_internal_error(std::string_view what);

}  // namespace bromo
