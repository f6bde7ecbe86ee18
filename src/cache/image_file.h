#pragma once

// A boot image on disk: the used parts of the address space, and the globals marked BROMO_IMAGE_STATE.
// Nothing in it is relocated, so it serves only the build that wrote it, with the base at the same address.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/ref.h"
#include "support/function_ref.h"
#include "support/result.h"

namespace bromo::cache {

// What an image holds besides the metadata, which is saved as it is.
struct ImageContents {
  std::span<const std::byte> objects;
  std::span<const Ref> roots;
  std::string_view conditions;  // Text by which a reader can turn the image down before mapping it.
  std::string_view code;
};
Result<void, std::string> write_image_file(const std::string& path, const std::string& java_home,
                                           const ImageContents& image);

struct MappedImage {
  size_t object_bytes;
  size_t root_count;
};

// Maps the image copy-on-write and restores the globals; no metadata or root may exist yet. An error says why
// the file is of no use, and nothing has changed then.
Result<MappedImage, std::string> map_image_file(
    const std::string& path, const std::string& java_home,
    FunctionRef<Result<void, std::string>(std::string_view)> check_conditions);

// Part of the mapped image's code; short if it cannot be read. Each piece is wanted once, so reading it is
// both cheaper than a page fault and keeps it out of resident memory.
std::string read_image_code(size_t offset, size_t size);

}  // namespace bromo::cache
