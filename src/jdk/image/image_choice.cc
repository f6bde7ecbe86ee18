#include "jdk/image/image_choice.h"

#include <functional>
#include <set>

#include "cache/boot_image.h"
#include "support/format.h"
#include "support/log.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

// Reads, exports and opens are added to the image's modules at each start.
bool shapes_boot_layer(std::string_view property) {
  return property.starts_with("jdk.module.") && !property.starts_with("jdk.module.addreads.") &&
         !property.starts_with("jdk.module.addexports.") && !property.starts_with("jdk.module.addopens.");
}

// An option that changes how the library's own classes load or initialise, or nothing.
std::string_view option_against_images() {
  const VmOptions& options = vm_options();
  if (options.share_mode == ShareMode::kOff) return "-Xshare:off";
  if (options.verify_mode == VerifyMode::kAll) return "-Xverify:all";
  if (options.enable_preview) return "--enable-preview";
  if (!options.finalization) return "--finalization=disabled";
  if (options.system_assertions || !options.assertion_directives.empty()) return "an assertion option";
  if (!options.boot_class_path_append.empty()) return "-Xbootclasspath/a";
  if (!options.agents.empty()) return "an agent";
  return {};
}

Result<void, std::string> check_properties(std::string_view frozen_names) {
  for (const SystemProperty& property : vm_options().properties) {
    if (!property.name.starts_with("jdk.module.") && !is_consumed_by_image(property.name) &&
        frozen_names.find(fmt::format("\n{}\n", property.name)) != std::string_view::npos) {
      return fmt::format("it was made without -D{}", property.name);
    }
  }
  return {};
}

}  // namespace

std::string boot_image_path(const std::string& java_home) {
  std::set<std::string> settings;
  for (const SystemProperty& property : vm_options().properties) {
    if (shapes_boot_layer(property.name)) settings.insert(property.name + '=' + property.value);
  }
  std::string key;
  for (const std::string& setting : settings) key += setting + '\0';
  const std::string_view folder = vm_options().boot_image_folder;
  return fmt::format("{}/boot-{:016x}.image",
                     folder.empty() ? java_home + "/lib/server" : std::string(folder),
                     std::hash<std::string>()(key));
}

bool try_boot_image(const std::string& java_home) {
  if (const std::string_view option = option_against_images(); !option.empty()) {
    BROMO_LOG(kInfo, LogTag::kCache, "No boot image, because of {}", option);
    return false;
  }
  const std::string path = boot_image_path(java_home);
  Result<void, std::string> mapped =
      cache::map_boot_image(path, java_home, [](std::string_view names) { return check_properties(names); });
  if (mapped.ok()) {
    BROMO_LOG(kInfo, LogTag::kCache, "Using the boot image {}", path);
  } else {
    BROMO_LOG(kInfo, LogTag::kCache, "Not using the boot image {}: {}", path, mapped.error());
  }
  return mapped.ok();
}

bool is_consumed_by_image(std::string_view property) {
  return property == "sun.java.launcher.mode" ||
         (shapes_boot_layer(property) && property != "jdk.module.main");
}

}  // namespace bromo
