#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/os.h"
#include "support/result.h"

namespace bromo {

// The JDK's lib/modules: resources behind a perfect hash of "/module/name". Opening reads only the
// header, and all results are views into the mapping. Safe to share between threads.
class JImage {
 public:
  // Refuses a file that is no image, and one that jlink has compressed.
  static Result<JImage, std::string> open(const std::string& path);

  // As in find("java.base", "java/lang/Object.class").
  std::optional<std::span<const uint8_t>> find(std::string_view module, std::string_view name) const;

  // The module that holds a package such as "java/lang". The view is NUL-terminated.
  std::optional<std::string_view> module_of_package(std::string_view package) const;

 private:
  struct Location;

  explicit JImage(MappedFile file) : file_(std::move(file)) {}

  std::optional<Location> locate(std::string_view module, std::string_view name) const;
  std::string_view string_at(uint64_t offset) const;

  MappedFile file_;
  std::span<const int32_t> redirects_;
  std::span<const uint32_t> offsets_;
  std::span<const uint8_t> locations_;
  std::span<const uint8_t> strings_;
  std::span<const uint8_t> resources_;
};

}  // namespace bromo
