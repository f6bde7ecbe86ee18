#include "jdk/boot.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "compiler/compiler.h"
#include "interpreter/interpreter.h"
#include "jdk/boot_properties.h"
#include "jdk/extensions.h"
#include "jdk/image/image_choice.h"
#include "jdk/image/image_making.h"
#include "jdk/image/process_state.h"
#include "jdk/jvmti/agents.h"
#include "jdk/natives/install.h"
#include "loading/boot_path.h"
#include "loading/library_loading.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/native_linking.h"
#include "model/field.h"
#include "runtime/exceptions.h"
#include "runtime/faults.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/root_scanning.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "support/heap_options.h"
#include "support/immortal.h"
#include "support/log.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using library::classes;

// By its real path, so that it finds the libraries that its JDK bundles.
Result<void, std::string> open_java_library(const std::string& java_home) {
  const std::string link = java_home + "/lib/libjava.so";
  const std::unique_ptr<char, decltype(&std::free)> path(realpath(link.c_str(), nullptr), std::free);
  void* const library = dlopen(path ? path.get() : link.c_str(), RTLD_LAZY);
  if (library == nullptr) return fmt::format("Unable to load native library: {}", dlerror());
  set_java_library(library);
  return {};
}

Result<Class*> initialize_named(Thread& thread, std::string_view name) {
  Class* const type = TRY(load_class(thread, boot_loader(), name));
  TRY(initialize_class(thread, *type));
  return type;
}

Result<void> initialize_all(Thread& thread, std::initializer_list<Class*> types) {
  for (Class* type : types) TRY(initialize_class(thread, *type));
  return {};
}

// The class sets placeholders, which must be replaced before Unsafe reads them.
Result<void> set_unsafe_constants(Thread& thread) {
  const Class* const constants = TRY(initialize_named(thread, "jdk/internal/misc/UnsafeConstants"));
  raw_field<int32_t>(*constants->mirror, constants->find_field("ADDRESS_SIZE0", "I")->offset) = sizeof(void*);
  raw_field<int32_t>(*constants->mirror, constants->find_field("PAGE_SIZE", "I")->offset) = kPageSize;
  raw_field<bool>(*constants->mirror, constants->find_field("UNALIGNED_ACCESS", "Z")->offset) = true;
  return {};
}

Result<void> start_core_library(Thread& thread) {
  TRY(initialize_all(thread, {classes.string, classes.system, classes.mirror, classes.thread_group}));
  TRY(create_main_java_thread(thread));
  TRY(initialize_class(thread, *classes.module));
  TRY(set_unsafe_constants(thread));
  TRY(initialize_all(thread, {classes.method, classes.finalizer}));
  TRY(call_static(thread, *classes.system, "initPhase1", "()V"));
  TRY(preallocate_errors(thread));
  // These are thrown where there may be no stack left to initialise them.
  for (const ExceptionName type :
       {kNullPointerException, kClassCastException, kArrayStoreException, kArithmeticException,
        kArrayIndexOutOfBoundsException, kIllegalMonitorStateException}) {
    TRY(initialize_named(thread, type.name));
  }
  return initialize_all(
      thread, {classes.method_handle, classes.resolved_method, classes.member_name, classes.handle_natives});
}

Result<void> start_module_system(Thread& thread) {
  const JavaValue status = TRY(call_static(thread, *classes.system, "initPhase2", "(ZZ)I", {false, false}));
  if (status.as_int() != 0) _exit(1);  // The library has said why.
  return {};
}

Result<void> make_boot_image(Thread& thread, const std::string& java_home) {
  TRY(start_core_library(thread));
  TRY(start_module_system(thread));
  return write_image_and_exit(thread, java_home);
}

Result<void> start_library(Thread& thread, bool has_image) {
  const HandleScope scope(thread);
  if (!has_image) TRY(start_core_library(thread));
  compiler::start(thread);
  TRY(has_image ? recreate_process_state(thread) : start_module_system(thread));
  jvmti::announce_start(thread);
  TRY(install_extensions(thread));
  TRY(call_static(thread, *classes.system, "initPhase3", "()V"));
  TRY(start_signal_dispatcher(thread));
  jvmti::announce_initialization(thread);
  return {};
}

std::string describe_with_causes(Ref exception) {
  constexpr int kMostCauses = 8;
  std::string text = describe_exception(exception);
  for (int depth = 0; depth < kMostCauses; ++depth) {
    const Ref cause = get(exception, library::fields.throwable_cause);
    if (!cause || cause == exception) break;
    text += "\nCaused by: " + describe_exception(cause);
    exception = cause;
  }
  return text;
}

Result<Thread*, std::string> initialize_vm() {
  const std::string java_home = find_java_home();
  TRY(gc::initialize_heap(immortal<RuntimeHost>()));
  print_requested_options();
  TRY(open_boot_path(java_home));
  TRY(open_java_library(java_home));
  install_fault_handlers();
  install_jni();
  interpreter::generate();
  install_class_services();

  const bool makes_image = !vm_options().dump_boot_image.empty();
  const bool has_image = !makes_image && try_boot_image(java_home);
  if (!has_image && !makes_image && vm_options().share_mode == ShareMode::kOn) {
    return std::string("-Xshare:on, but no boot image can be used; -Xlog:cache says why");
  }
  collect_system_properties(java_home, has_image);
  TRY(jvmti::load_agents(java_home));
  Thread& thread = attach_current_thread();
  if (!has_image) load_library_classes(thread);
  gc::enable_stress();
  BROMO_LOG(kInfo, LogTag::kStartupTime, "Library classes loaded");
  if (!(makes_image ? make_boot_image(thread, java_home) : start_library(thread, has_image)).ok()) {
    return describe_with_causes(thread.pending_exception);
  }
  BROMO_LOG(kInfo, LogTag::kStartupTime, "Library started");
  if (heap_options().collect_at_every_safepoint) collect_at_every_poll();
  return &thread;
}

}  // namespace

Result<Thread*, std::string> boot_vm(std::span<const std::string_view> options, bool ignore_unrecognized) {
  TRY(parse_options(options, ignore_unrecognized));
  Result<Thread*, std::string> started = initialize_vm();
  if (started.ok()) return started;
  // HotSpot's users expect this on stdout, and no word from the launcher.
  write_text(STDOUT_FILENO, fmt::format("Error occurred during initialization of VM\n{}\n", started.error()));
  _exit(1);
}

void shut_down_vm(Thread& thread) {
  wait_for_other_threads(thread);
  const auto run_hooks = [&]() -> Result<void> {
    // Hooks are registered through this class, so without it there are none.
    Class* const shutdown = find_loaded_class(boot_loader(), "java/lang/Shutdown");
    if (shutdown != nullptr) TRY(call_static(thread, *shutdown, "shutdown", "()V"));
    return {};
  };
  if (!run_hooks().ok()) take_exception(thread);
  jvmti::announce_death(thread);
  detach_current_thread();
}

}  // namespace bromo
