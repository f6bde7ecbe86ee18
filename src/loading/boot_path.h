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

struct Module;

Result<void, std::string> open_boot_path(const std::string& java_home);
// For agents, at any time and on any thread.
Result<void, std::string> append_to_boot_path(std::string_view paths);
bool is_jar(const std::string& path);

// Whether all its classes are in the run-time image: it is neither upgraded nor patched.
bool is_read_from_image(const Module& module);
std::optional<std::span<const uint8_t>> find_image_class(std::string_view module, std::string_view name);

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
