#include "support/check.h"

#include <cstdio>
#include <cstdlib>

#include "support/format.h"

namespace bromo {
namespace {

void (*fatal_reporter)(std::string_view message) = nullptr;

}  // namespace

void set_fatal_reporter(void (*report)(std::string_view message)) { fatal_reporter = report; }

void fatal(std::string_view message, const char* file, int line) {
  const std::string text = fmt::format("{} ({}:{})", message, file, line);
  if (fatal_reporter != nullptr) {
    fatal_reporter(text);
  } else {
    fmt::print(stderr, "Bromo: internal error: {}\n", text);
  }
  std::abort();
}

}  // namespace bromo
