#include "cache/image_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>

#include "model/metadata_arena.h"
#include "support/format.h"
#include "support/os.h"

// The linker defines these.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;
extern "C" [[gnu::visibility("hidden")]] std::byte __start_bromo_image_state[];
extern "C" [[gnu::visibility("hidden")]] std::byte __stop_bromo_image_state[];
// NOLINTEND(bugprone-reserved-identifier)

namespace bromo::cache {
namespace {

// Each starts on a page of the file. The first four are mapped.
enum Section : uint8_t { kMetadata, kClasses, kRoots, kObjects, kGlobals, kConditions, kCode, kSectionCount };

struct Header {
  uint64_t identity;
  uint64_t checksum;  // Of the sizes, the globals and the conditions. Checking more would mean reading it.
  std::array<uint64_t, kSectionCount> sizes;

  size_t offset_of(size_t section) const {
    size_t offset = kPageSize;
    for (size_t earlier = 0; earlier < section; ++earlier) offset += align_up(sizes[earlier], kPageSize);
    return offset;
  }
};

using File = std::unique_ptr<FILE, decltype(&std::fclose)>;

FILE* mapped_file = nullptr;
size_t code_offset = 0;

std::span<std::byte> globals() { return {__start_bromo_image_state, __stop_bromo_image_state}; }

template <typename T, size_t kExtent>
std::string_view as_text(std::span<T, kExtent> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// This library's ELF notes, which hold its build id.
std::string own_notes() {
  const auto* const start = reinterpret_cast<const char*>(&__ehdr_start);
  std::string notes;
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(start + __ehdr_start.e_phoff), __ehdr_start.e_phnum)) {
    if (segment.p_type == PT_NOTE) notes.append(start + segment.p_vaddr, segment.p_memsz);
  }
  return notes;
}

// Leaves out paths and times, so that a home may be copied or packaged.
uint64_t identity_of(const std::string& java_home) {
  constexpr size_t kLargestReleaseFile = 64 * kKiB;
  std::string text = own_notes() + read_file(java_home + "/release", kLargestReleaseFile).value_or("");
  for (const char* name : {"/lib/modules", "/lib/libjava.so"}) {
    struct stat status {};
    stat((java_home + name).c_str(), &status);
    text += fmt::format(" {}", status.st_size);
  }
  return std::hash<std::string>()(text + fmt::format(" {}", static_cast<void*>(address_base)));
}

uint64_t checksum_of(const Header& header, std::string_view saved_globals, std::string_view conditions) {
  return std::hash<std::string>()(
      fmt::format("{}{}{}", as_text(std::span(header.sizes)), saved_globals, conditions));
}

// Short if the file is.
std::string read_at(int descriptor, size_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(pread(descriptor, bytes.data(), size, static_cast<off_t>(offset)), 0));
  return bytes;
}

}  // namespace

Result<void, std::string> write_image_file(const std::string& path, const std::string& java_home,
                                           const ImageContents& image) {
  const std::array<std::string_view, kSectionCount> sections{as_text(used_metadata_region()),
                                                             as_text(used_class_region()),
                                                             as_text(image.roots),
                                                             as_text(image.objects),
                                                             as_text(globals()),
                                                             image.conditions,
                                                             image.code};
  Header header{identity_of(java_home), 0, {}};
  std::transform(sections.begin(), sections.end(), header.sizes.begin(),
                 std::mem_fn(&std::string_view::size));
  header.checksum = checksum_of(header, sections[kGlobals], image.conditions);

  std::string contents(header.offset_of(kSectionCount), '\0');
  std::memcpy(contents.data(), &header, sizeof(header));
  for (size_t i = 0; i < sections.size(); ++i)
    sections[i].copy(&contents[header.offset_of(i)], sections[i].size());

  // Renamed into place, since running VMs have the old file mapped.
  const std::string partial = fmt::format("{}.{}", path, getpid());
  const File file(std::fopen(partial.c_str(), "we"), std::fclose);
  if (file && std::fwrite(contents.data(), contents.size(), 1, file.get()) == 1 &&
      std::fflush(file.get()) == 0 && std::rename(partial.c_str(), path.c_str()) == 0) {
    return {};
  }
  const OsError error{errno};
  std::remove(partial.c_str());
  return fmt::format("Cannot write {}: {}", path, error.text());
}

Result<MappedImage, std::string> map_image_file(
    const std::string& path, const std::string& java_home,
    FunctionRef<Result<void, std::string>(std::string_view)> check_conditions) {
  File file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) return std::string(OsError{errno}.text());
  const int descriptor = fileno(file.get());
  const auto file_size = static_cast<size_t>(lseek(descriptor, 0, SEEK_END));
  Header header{};
  read_at(descriptor, 0, sizeof(header)).copy(reinterpret_cast<char*>(&header), sizeof(header));
  if (header.identity != identity_of(java_home))
    return std::string("it is for another VM, JDK or base address");
  if (*std::max_element(header.sizes.begin(), header.sizes.end()) > file_size ||
      header.offset_of(kSectionCount) != file_size) {
    return std::string("it is cut short or damaged");
  }
  const std::string saved_globals = read_at(descriptor, header.offset_of(kGlobals), header.sizes[kGlobals]);
  const std::string conditions =
      read_at(descriptor, header.offset_of(kConditions), header.sizes[kConditions]);
  if (header.checksum != checksum_of(header, saved_globals, conditions)) return std::string("it is damaged");
  TRY(check_conditions(conditions));

  const std::array places{kMetadataRegion.begin(), kClassRegion.begin(), kStrongRootRegion.begin(),
                          heap_start()};
  for (size_t i = 0; i < places.size(); ++i) {
    if (mmap(places[i], header.sizes[i], PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, descriptor,
             static_cast<off_t>(header.offset_of(i))) == MAP_FAILED) {
      fatal(fmt::format("cannot map {}: {}", path, OsError{errno}.text()));
    }
  }
  std::memcpy(globals().data(), saved_globals.data(), globals().size());
  mapped_file = file.release();
  code_offset = header.offset_of(kCode);
  return MappedImage{header.sizes[kObjects], header.sizes[kRoots] / sizeof(Ref)};
}

std::string read_image_code(size_t offset, size_t size) {
  return read_at(fileno(mapped_file), code_offset + offset, size);
}

}  // namespace bromo::cache
