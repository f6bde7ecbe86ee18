#include "jdk/extensions.h"

#include <algorithm>
#include <filesystem>

#include "loading/loader.h"
#include "runtime/java_calls.h"
#include "runtime/strings.h"
#include "support/text.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

// In the order of the folders, and by name within each. A folder that is missing has none.
std::string jars_in(std::string_view folders) {
  namespace fs = std::filesystem;
  std::string class_path;
  for (const std::string_view folder : split(folders, ':')) {
    std::vector<std::string> jars;
    std::error_code error;
    for (fs::directory_iterator file(folder, error); !error && file != fs::directory_iterator();
         file.increment(error)) {
      if (file->path().extension() == ".jar" || file->path().extension() == ".JAR")
        jars.push_back(file->path());
    }
    std::sort(jars.begin(), jars.end());
    for (const std::string& jar : jars) class_path += (class_path.empty() ? "" : ":") + jar;
  }
  return class_path;
}

}  // namespace

Result<void> install_extensions(Thread& thread) {
  const std::string class_path = jars_in(vm_options().property("java.ext.dirs").value_or(""));
  if (class_path.empty()) return {};
  Class* const path_class = TRY(load_class(thread, boot_loader(), "jdk/internal/loader/URLClassPath"));
  const Handle text = TRY(new_string(thread, class_path));
  const Handle path = TRY(construct(thread, *path_class, "(Ljava/lang/String;Z)V", {text, false}));
  Class* const loaders = TRY(load_class(thread, boot_loader(), "jdk/internal/loader/ClassLoaders"));
  const JavaValue platform =
      TRY(call_static(thread, *loaders, "platformClassLoader", "()Ljava/lang/ClassLoader;"));
  Class* const builtin = TRY(load_class(thread, boot_loader(), "jdk/internal/loader/BuiltinClassLoader"));
  TRY(call_virtual(thread, *builtin, "setClassPath", "(Ljdk/internal/loader/URLClassPath;)V",
                   {platform, path}));
  return {};
}

}  // namespace bromo
