#pragma once

// Where the boot loader looks: --patch-module, the run-time image, and -Xbootclasspath/a.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/thread.h"
#include "support/result.h"

namespace bromo {

Result<void, std::string> open_boot_path(const std::string& java_home);

struct BootClassBytes {
  std::span<const uint8_t> mapped;  // In the image; else the bytes are in `owned`.
  std::string owned;
  std::string source;

  std::span<const uint8_t> bytes() const {
    return mapped.empty() ? std::span(reinterpret_cast<const uint8_t*>(owned.data()), owned.size()) : mapped;
  }
};

// An empty `module` is the unnamed one, whose classes come from the appended path. A safepoint.
std::optional<BootClassBytes> read_boot_class(Thread& thread, std::string_view module, std::string_view name);

}  // namespace bromo
