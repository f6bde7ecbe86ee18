#include "jdk/image/image_making.h"

#include <unistd.h>

#include <filesystem>
#include <set>
#include <vector>

#include "cache/boot_image.h"
#include "cache/saved_code.h"
#include "compiler/compiler.h"
#include "jdk/image/image_choice.h"
#include "jdk/image/image_lists.h"
#include "jdk/image/process_state.h"
#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/safepoint.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

constexpr size_t kLargestInput = 16 * kMiB;

Result<std::string> read_input(Thread& thread, const std::string& path) {
  Result<std::string, OsError> text = read_file(path, kLargestInput);
  if (!text.ok()) return throw_new(thread, kInternalError, "cannot read {}: {}", path, text.error().text());
  return text.take();
}

// The folder holds ImageWarmup and its nested classes, which join java.base.
Result<void> run_warmup_classes(Thread& thread, std::string_view folder) {
  namespace fs = std::filesystem;
  std::set<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, error);
       !error && file != fs::recursive_directory_iterator(); file.increment(error)) {
    if (file->path().extension() == ".class") paths.insert(file->path());
  }
  for (const std::string& path : paths) {
    const std::string bytes = TRY(read_input(thread, path));
    ClassDefinition definition;
    definition.loader = &boot_loader();
    definition.bytes = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
    TRY(define_class(thread, definition));
  }
  Class* const warmup = TRY(load_class(thread, boot_loader(), "jdk/internal/vm/ImageWarmup"));
  TRY(call_static(thread, *warmup, "run", "()V"));
  return {};
}

// Returns the methods to compile.
Result<std::vector<Method*>> warm_up_library(Thread& thread, const std::string& java_home) {
  TRY(run_warmup_classes(thread, vm_options().dump_boot_image));
  std::string list = TRY(read_input(thread, java_home + "/lib/classlist"));
  if (const std::string extra(vm_options().extra_shared_class_list_file); !extra.empty())
    list += TRY(read_input(thread, extra));
  const std::vector<Method*> methods = TRY(load_listed_classes(thread, list));

  std::vector<Class*> loaded;
  for_each_class([&](Class& type) { loaded.push_back(&type); });
  for (Class* type : loaded) TRY(link_with_call_sites(thread, *type));
  for (Method* method : methods) TRY(resolve_ahead(thread, *method));
  return methods;
}

}  // namespace

Thrown write_image_and_exit(Thread& thread, const std::string& java_home) {
  const std::vector<Method*> methods = TRY(warm_up_library(thread, java_home));
  compiler::start(thread);
  const auto write = [&](const gc::WorldStopped& world) -> Result<void, std::string> {
    TRY(forget_process_state());
    // Before compiling, which resolves strings that nothing has used.
    const std::string conditions = frozen_property_names();
    std::string code;
    if (compiler::wants_quick_code())
      with_process_state_variable([&] { code = cache::compile_and_save(thread, methods); });
    return cache::write_boot_image(world, boot_image_path(java_home), java_home, conditions, code);
  };
  stop_the_world([&](const gc::WorldStopped& world) {
    Result<void, std::string> written = write(world);
    if (!written.ok()) write_text(STDERR_FILENO, written.error() + '\n');
    _exit(written.ok() ? 0 : 1);
  });
  __builtin_unreachable();
}

}  // namespace bromo
