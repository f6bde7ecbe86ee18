#include "loading/boot_path.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "loading/modules.h"
#include "support/format.h"
#include "support/jimage.h"
#include "support/text.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

constexpr size_t kLargestClassFile = kGiB;

// The JDK's libzip, opened only if a path names a jar.
struct ZipLibrary {
  void* (*open)(const char* path, char** message);
  void* (*find)(void* zip, const char* name, int32_t* size, int32_t* name_length);
  uint8_t (*read)(void* zip, void* entry, char* bytes, char* name);
};

struct PathEntry {
  std::string module;  // Empty for the appended path.
  std::string path;
  void* zip = nullptr;  // Null for a folder.
};

struct BootPath {
  JImage image;
  std::vector<PathEntry> entries;
  ZipLibrary zip{};
};

BootPath* boot_path = nullptr;

template <typename Function>
void bind(Function*& function, void* library, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

Result<void, std::string> add_entries(const std::string& java_home, const std::string& module,
                                      std::string_view paths) {
  ZipLibrary& zip = boot_path->zip;
  if (zip.open == nullptr) {
    void* const library = dlopen((java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
    if (library == nullptr) return std::string(dlerror());
    bind(zip.open, library, "ZIP_Open");
    bind(zip.find, library, "ZIP_FindEntry");
    bind(zip.read, library, "ZIP_ReadEntry");
  }
  for (const std::string_view part : split(paths, ':')) {
    const std::string path(part);
    char* message = nullptr;
    boot_path->entries.push_back({module, path, zip.open(path.c_str(), &message)});
  }
  return {};
}

std::optional<std::string> read_entry(const PathEntry& entry, const std::string& file) {
  if (entry.zip == nullptr) {
    Result<std::string, OsError> bytes = read_file(entry.path + '/' + file, kLargestClassFile);
    return bytes.ok() ? std::optional(bytes.take()) : std::nullopt;
  }
  int32_t size = 0;
  int32_t name_length = 0;
  void* const found = boot_path->zip.find(entry.zip, file.c_str(), &size, &name_length);
  if (found == nullptr || static_cast<size_t>(size) > kLargestClassFile) return std::nullopt;
  std::string bytes(size, '\0');
  std::string name(name_length + 1, '\0');
  if (boot_path->zip.read(entry.zip, found, bytes.data(), name.data()) == 0) return std::nullopt;
  return bytes;
}

}  // namespace

Result<void, std::string> open_boot_path(const std::string& java_home) {
  JImage image = TRY(JImage::open(java_home + "/lib/modules"));
  boot_path = new BootPath{std::move(image), {}};
  for (const ModulePatch& patch : vm_options().module_patches)
    TRY(add_entries(java_home, patch.module, patch.path));
  for (const std::string& path : vm_options().boot_class_path_append) TRY(add_entries(java_home, "", path));
  return {};
}

bool is_read_from_image(const Module& module) {
  return module.location.starts_with("jrt:/") &&
         std::none_of(boot_path->entries.begin(), boot_path->entries.end(),
                      [&](const PathEntry& entry) { return entry.module == module.name; });
}

std::optional<std::span<const uint8_t>> find_image_class(std::string_view module, std::string_view name) {
  return boot_path->image.find(module, std::string(name) + ".class");
}

std::optional<BootClassBytes> read_boot_class(Thread& thread, std::string_view module,
                                              std::string_view name) {
  for (const PathEntry& entry : boot_path->entries) {
    if (entry.module != module) continue;
    const SafeScope safe(thread);
    if (std::optional<std::string> bytes = read_entry(entry, std::string(name) + ".class"))
      return BootClassBytes{{}, std::move(*bytes), entry.path};
  }
  const auto mapped = module.empty() ? std::nullopt : find_image_class(module, name);
  if (!mapped) return std::nullopt;
  return BootClassBytes{*mapped, {}, fmt::format("jrt:/{}", module)};
}

}  // namespace bromo
