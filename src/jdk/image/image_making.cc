#include "jdk/image/image_making.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "cache/boot_image.h"
#include "classfile/bytecodes.h"
#include "jdk/image/image_choice.h"
#include "jdk/image/process_state.h"
#include "loading/image_modules.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/method_body.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/safepoint.h"
#include "support/os.h"
#include "support/text.h"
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

// Names may have dots or slashes. Lines that name no class of the image's modules are passed over.
Result<void> load_listed_classes(Thread& thread, const std::string& path) {
  const std::string list = TRY(read_input(thread, path));
  for (std::string_view line : split(list, '\n')) {
    const HandleScope scope(thread);
    const std::string name = replace_all(take_until(line, ' '), ".", "/");
    const Class* const in_boot_module = TRY(find_class(thread, boot_loader(), name));
    if (in_boot_module == nullptr) TRY(find_in_image_module(thread, name));
  }
  return {};
}

// These two run no code of the caller's, and depend on nothing but the call site.
bool has_pure_bootstrap(const classfile::ClassFile& file, uint16_t index) {
  const classfile::BootstrapMethod bootstrap = file.bootstrap_method(file.dynamic_ref(index).bootstrap_index);
  const std::string_view factory =
      file.member_ref(file.method_handle(bootstrap.method_handle_index).member_index).class_name;
  return factory == "java/lang/invoke/LambdaMetafactory" || factory == "java/lang/invoke/StringConcatFactory";
}

Result<void> link_with_call_sites(Thread& thread, Class& type) {
  TRY(link_class(thread, type));
  if (type.file == nullptr || type.file->bootstrap_method_count() == 0) return {};
  for (Method& method : type.methods) {
    for (const classfile::Instruction instruction : classfile::Instructions(method.info->code().bytecode)) {
      if (instruction.opcode() == classfile::Opcode::kInvokedynamic &&
          has_pure_bootstrap(*type.file, instruction.constant_index())) {
        TRY(resolve_instruction(thread, method.body(), instruction.bci()));
      }
    }
  }
  return {};
}

}  // namespace

Result<void> warm_up_library(Thread& thread, const std::string& java_home) {
  TRY(run_warmup_classes(thread, vm_options().dump_boot_image));
  TRY(load_listed_classes(thread, java_home + "/lib/classlist"));
  if (const std::string extra(vm_options().extra_shared_class_list_file); !extra.empty())
    TRY(load_listed_classes(thread, extra));
  std::vector<Class*> loaded;
  for_each_class([&](Class& type) { loaded.push_back(&type); });
  for (Class* type : loaded) TRY(link_with_call_sites(thread, *type));
  return {};
}

void write_image_and_exit(const std::string& java_home) {
  const auto write = [&](const gc::WorldStopped& world) -> Result<void, std::string> {
    TRY(forget_process_state());
    return cache::write_boot_image(world, boot_image_path(java_home), java_home, frozen_property_names());
  };
  stop_the_world([&](const gc::WorldStopped& world) {
    Result<void, std::string> written = write(world);
    if (!written.ok()) write_text(STDERR_FILENO, written.error() + '\n');
    _exit(written.ok() ? 0 : 1);
  });
  __builtin_unreachable();
}

}  // namespace bromo
