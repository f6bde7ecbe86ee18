#include "jdk/boot_properties.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "jdk/boot.h"
#include "jdk/image/image_choice.h"
#include "support/compiler_options.h"
#include "support/format.h"
#include "support/immortal.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

struct Properties : std::vector<std::pair<std::string, std::string>> {
  void set(std::string_view name, std::string_view value) {
    const auto known =
        std::find_if(begin(), end(), [&](const auto& property) { return property.first == name; });
    (known != end() ? *known : emplace_back(name, "")).second = value;
  }
};

std::string default_library_path() {
  constexpr std::string_view kSystemFolders = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";
  const char* const inherited = std::getenv("LD_LIBRARY_PATH");
  return inherited != nullptr ? fmt::format("{}:{}", inherited, kSystemFolders) : std::string(kSystemFolders);
}

std::string_view execution_mode() {
  if (!compiler_options().use_compiler) return "interpreted mode";
  return compiler_options().use_interpreter ? "mixed mode" : "compiled mode";
}

}  // namespace

std::string find_java_home() {
  Dl_info library{};
  BROMO_CHECK(dladdr(reinterpret_cast<void*>(&find_java_home), &library) != 0);
  std::string path = library.dli_fname;
  for (int level = 0; level < 3; ++level)
    path.resize(std::min(path.rfind('/'), path.size()));  // lib/server/libjvm.so
  return path;
}

void collect_system_properties(const std::string& java_home, bool has_image) {
  auto& properties = immortal<Properties>();
  const char* const class_path = std::getenv("CLASSPATH");
  properties.set("java.home", java_home);
  properties.set("java.class.path", class_path != nullptr ? class_path : "");
  properties.set("java.library.path", default_library_path());
  properties.set("sun.boot.library.path", java_home + "/lib");
  for (const SystemProperty& property : vm_options().properties) {
    if (!has_image || !is_consumed_by_image(property.name)) properties.set(property.name, property.value);
  }

  // These the user cannot change.
  properties.set("java.vm.name", "Bromo");
  properties.set("java.vm.vendor", "Bromo");
  properties.set("java.vm.version", "25+bromo-" BROMO_VERSION);
  properties.set("java.vm.info", execution_mode());
  properties.set("java.vm.specification.name", "Java Virtual Machine Specification");
  properties.set("java.vm.specification.vendor", "Oracle Corporation");
  properties.set("java.vm.specification.version", "25");
  properties.set("jdk.debug", "release");
  if (compiler_options().use_compiler) properties.set("sun.management.compiler", "Bromo");
}

const std::vector<std::pair<std::string, std::string>>& system_properties() { return immortal<Properties>(); }

}  // namespace bromo
