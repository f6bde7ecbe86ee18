// An image is a header, then four tables, then the resources:
//
//   redirects  for each hash bucket: 0 if empty, ~index of its one entry, or a seed to hash again with
//   offsets    for each entry, where its location starts
//   locations  tagged big-endian attributes: the name in four parts, the resource's place and size
//   strings    NUL-terminated
#include "support/jimage.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/format.h"
#include "support/text.h"

namespace bromo {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resource_count;
  uint32_t table_length;
  uint32_t locations_size;
  uint32_t strings_size;
};

constexpr uint32_t kMagic = 0xCAFEDADA;
constexpr uint32_t kVersion = 0x10000;
constexpr uint32_t kHashMultiplier = 0x01000193;

enum Attribute {
  kEnd,
  kModule,
  kParent,
  kBase,
  kExtension,
  kOffset,
  kCompressedSize,
  kSize,
  kAttributeCount
};

uint32_t hash_name(std::string_view module, std::string_view name, uint32_t seed) {
  for (const std::string_view part : {module, name}) {
    seed = seed * kHashMultiplier ^ '/';
    for (const char byte : part) seed = seed * kHashMultiplier ^ static_cast<uint8_t>(byte);
  }
  return seed & INT32_MAX;
}

template <typename T>
std::span<const T> take_table(std::span<const uint8_t>& bytes, size_t count) {
  const std::span<const T> table(reinterpret_cast<const T*>(bytes.data()), count);
  bytes = bytes.subspan(table.size_bytes());
  return table;
}

}  // namespace

struct JImage::Location : std::array<uint64_t, kAttributeCount> {};

Result<JImage, std::string> JImage::open(const std::string& path) {
  Result<MappedFile, OsError> file = MappedFile::open(path);
  if (!file.ok()) return fmt::format("Could not open {}: {}", path, file.error().text());
  JImage image(file.take());
  std::span<const uint8_t> bytes = image.file_.bytes();
  const Header header = bytes.size() < sizeof(Header) ? Header{} : take_table<Header>(bytes, 1)[0];
  const size_t index_size = size_t{8} * header.table_length + header.locations_size + header.strings_size;
  if (header.magic != kMagic || header.version != kVersion || header.table_length == 0 ||
      index_size > bytes.size()) {
    return fmt::format("{} is not a module image", path);
  }
  image.redirects_ = take_table<int32_t>(bytes, header.table_length);
  image.offsets_ = take_table<uint32_t>(bytes, header.table_length);
  image.locations_ = take_table<uint8_t>(bytes, header.locations_size);
  image.strings_ = take_table<uint8_t>(bytes, header.strings_size);
  image.resources_ = bytes;
  if (image.strings_.empty() || image.strings_.back() != 0) return fmt::format("{} is damaged", path);

  const std::optional<Location> object = image.locate("java.base", "java/lang/Object.class");
  if (!object) return fmt::format("{} lacks java.lang.Object", path);
  if ((*object)[kCompressedSize] != 0) return fmt::format("{} is compressed, which is not supported", path);
  return image;
}

std::string_view JImage::string_at(uint64_t offset) const {
  return offset < strings_.size() ? reinterpret_cast<const char*>(&strings_[offset]) : "";
}

std::optional<JImage::Location> JImage::locate(std::string_view module, std::string_view name) const {
  const int32_t redirect = redirects_[hash_name(module, name, kHashMultiplier) % redirects_.size()];
  const size_t index = redirect < 0 ? ~redirect : hash_name(module, name, redirect) % redirects_.size();
  if (redirect == 0 || index >= offsets_.size()) return std::nullopt;

  Location location{};
  for (size_t at = offsets_[index]; at < locations_.size();) {
    const size_t attribute = locations_[at] >> 3;
    const size_t end = std::min(at + 2 + (locations_[at] & 7), locations_.size());
    if (attribute == kEnd || attribute >= kAttributeCount) break;
    for (++at; at < end; ++at) location[attribute] = location[attribute] << 8 | locations_[at];
  }

  // The hash is perfect only for names that are present.
  const std::string_view parent = string_at(location[kParent]);
  const std::string_view extension = string_at(location[kExtension]);
  const bool matches = module == string_at(location[kModule]) &&
                       (parent.empty() || (consume(name, parent) && consume(name, "/"))) &&
                       consume(name, string_at(location[kBase])) &&
                       (extension.empty() || consume(name, ".")) && name == extension;
  return matches ? std::optional(location) : std::nullopt;
}

std::optional<std::span<const uint8_t>> JImage::find(std::string_view module, std::string_view name) const {
  const std::optional<Location> location = locate(module, name);
  if (!location || (*location)[kCompressedSize] != 0) return std::nullopt;
  const uint64_t offset = (*location)[kOffset];
  const uint64_t size = (*location)[kSize];
  if (offset > resources_.size() || size > resources_.size() - offset) return std::nullopt;
  return resources_.subspan(offset, size);
}

std::optional<std::string_view> JImage::module_of_package(std::string_view package) const {
  if (package.find('.') != std::string_view::npos) return std::nullopt;
  std::string dotted(package);
  std::replace(dotted.begin(), dotted.end(), '/', '.');
  const std::optional<std::span<const uint8_t>> entries = find("packages", dotted);
  if (!entries) return std::nullopt;

  // A module is listed as empty if it has only packages below this one.
  struct Entry {
    uint32_t is_empty;
    uint32_t module;
  };
  for (size_t at = 0; at + sizeof(Entry) <= entries->size(); at += sizeof(Entry)) {
    Entry entry{};
    std::memcpy(&entry, &(*entries)[at], sizeof(entry));
    if (entry.is_empty == 0) return string_at(entry.module);
  }
  return std::nullopt;
}

}  // namespace bromo
