#include "loading/boot_path.h"

#include <dlfcn.h>

#include <algorithm>
#include <mutex>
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
  void (*close)(void* zip);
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
  std::string java_home;
  std::vector<PathEntry> patches;
  std::mutex mutex;  // Guards the rest. Only a thread that is not running takes it.
  std::vector<PathEntry> appended;
  ZipLibrary zip{};
};

BootPath* boot_path = nullptr;

template <typename Function>
void bind(Function*& function, void* library, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

Result<void*, std::string> open_zip(const std::string& path) {
  ZipLibrary& zip = boot_path->zip;
  if (zip.open == nullptr) {
    void* const library = dlopen((boot_path->java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
    if (library == nullptr) return std::string(dlerror());
    bind(zip.open, library, "ZIP_Open");
    bind(zip.close, library, "ZIP_Close");
    bind(zip.find, library, "ZIP_FindEntry");
    bind(zip.read, library, "ZIP_ReadEntry");
  }
  char* message = nullptr;
  return zip.open(path.c_str(), &message);
}

Result<void, std::string> add_entries(std::vector<PathEntry>& entries, const std::string& module,
                                      std::string_view paths) {
  const std::lock_guard lock(boot_path->mutex);
  for (const std::string_view part : split(paths, ':')) {
    const std::string path(part);
    void* const zip = TRY(open_zip(path));
    entries.push_back({module, path, zip});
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
  boot_path = new BootPath{std::move(image), java_home, {}, {}, {}};
  for (const ModulePatch& patch : vm_options().module_patches)
    TRY(add_entries(boot_path->patches, patch.module, patch.path));
  for (const std::string& path : vm_options().boot_class_path_append) TRY(append_to_boot_path(path));
  return {};
}

Result<void, std::string> append_to_boot_path(std::string_view paths) {
  return add_entries(boot_path->appended, "", paths);
}

bool is_jar(const std::string& path) {
  const std::lock_guard lock(boot_path->mutex);
  void* const zip = open_zip(path).value_or(nullptr);
  if (zip != nullptr) boot_path->zip.close(zip);
  return zip != nullptr;
}

bool is_read_from_image(const Module& module) {
  return module.location.starts_with("jrt:/") &&
         std::none_of(boot_path->patches.begin(), boot_path->patches.end(),
                      [&](const PathEntry& entry) { return entry.module == module.name; });
}

std::optional<std::span<const uint8_t>> find_image_class(std::string_view module, std::string_view name) {
  return boot_path->image.find(module, std::string(name) + ".class");
}

std::optional<BootClassBytes> read_boot_class(Thread& thread, std::string_view module,
                                              std::string_view name) {
  if (module.empty() || !boot_path->patches.empty()) {
    const SafeScope safe(thread);
    const std::lock_guard lock(boot_path->mutex);
    for (const PathEntry& entry : module.empty() ? boot_path->appended : boot_path->patches) {
      if (entry.module != module) continue;
      if (std::optional<std::string> bytes = read_entry(entry, std::string(name) + ".class"))
        return BootClassBytes{{}, std::move(*bytes), entry.path};
    }
  }
  const auto mapped = module.empty() ? std::nullopt : find_image_class(module, name);
  if (!mapped) return std::nullopt;
  return BootClassBytes{*mapped, {}, fmt::format("jrt:/{}", module)};
}

}  // namespace bromo
