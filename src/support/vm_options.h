#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/option_table.h"
#include "support/result.h"

// clang-format off
#define BROMO_VM_OPTIONS(FLAG, NUMBER, TEXT) \
  NUMBER(size_t, thread_stack_size_kib, ThreadStackSize, 1024, 0, kGiB / kKiB, \
         "A thread's stack in KiB; `-Xss` gives it in bytes") \
  NUMBER(size_t, max_metaspace_size, MaxMetaspaceSize, kAnySize, 0, kAnySize, "Limit on class metadata") \
  NUMBER(size_t, metaspace_size, MetaspaceSize, 8 * kMiB,  0, kAnySize, \
         "Class metadata at which the first collection looks for classes to unload") \
  NUMBER(size_t, max_direct_memory_size, MaxDirectMemorySize, 0, 0, kAnySize, \
         "Limit on direct buffers. Unless set, it is the largest heap") \
  NUMBER(int, max_java_stack_trace_depth, MaxJavaStackTraceDepth, 1024, 0, kAnyInt / 2, \
         "Frames that an exception records. 0 records all") \
  NUMBER(int, active_processor_count, ActiveProcessorCount, -1, -1, kAnyInt, \
         "Processors to use. -1 takes the machine's or the container's") \
  NUMBER(int, auto_box_cache_max, AutoBoxCacheMax, 127, 0, kAnyInt, "Largest `Integer` that boxing shares") \
  FLAG(max_fd_limit, MaxFDLimit, true, "Raise the limit on open files at start") \
  FLAG(use_container_support, UseContainerSupport, true, "Follow cgroup limits on memory and processors") \
  FLAG(stack_trace_in_throwable, StackTraceInThrowable, true, "Record stack traces in exceptions") \
  FLAG(show_code_details_in_exception_messages, ShowCodeDetailsInExceptionMessages, true, \
       "Say what was null in a `NullPointerException`") \
  FLAG(show_hidden_frames, ShowHiddenFrames, false, "Keep method handles' own frames in stack traces") \
  FLAG(reduce_signal_usage, ReduceSignalUsage, false, \
       "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone, also `-Xrs`") \
  FLAG(exit_on_out_of_memory_error, ExitOnOutOfMemoryError, false, \
       "Exit with status 3 when the heap or Metaspace runs out") \
  FLAG(crash_on_out_of_memory_error, CrashOnOutOfMemoryError, false, \
       "Abort with a crash report when the heap or Metaspace runs out") \
  TEXT(error_file, ErrorFile, "hs_err_pid%p.log", "Where a crash report goes; `%p` is the process id") \
  TEXT(dump_boot_image, DumpBootImage, "", \
       "Write a boot image for these module options, warmed by the classes in this folder, and exit") \
  TEXT(extra_shared_class_list_file, ExtraSharedClassListFile, "", \
       "What `DumpBootImage` also loads and compiles, as `-Xlog:class+load=trace::none` lists it") \
  TEXT(boot_image_folder, BootImageFolder, "", "Where boot images are. Unless set, beside `libjvm.so`") \
  FLAG(ignore_unrecognized_vm_options, IgnoreUnrecognizedVMOptions, false, "Skip unknown options") \
  FLAG(print_flags_final, PrintFlagsFinal, false, "Print every option's value at start") \
  FLAG(print_command_line_flags, PrintCommandLineFlags, false, "Print the options that were set")
// clang-format on

namespace bromo {

enum class VerifyMode : uint8_t { kNone, kRemote, kAll };  // Remote spares the boot loader's classes.
enum class ShareMode : uint8_t { kOff, kAuto, kOn };

// One -ea or -da with an argument.
struct AssertionDirective {
  std::string name;  // With dots. A package's has no trailing "...", so the unnamed package's is empty.
  bool is_package;
  bool enabled;
};

struct SystemProperty {
  std::string name;
  std::string value;
};

struct ModulePatch {
  std::string module;
  std::string path;  // Separated by colons.
};

// -agentlib or -agentpath. A -javaagent is the library "instrument".
struct Agent {
  std::string library;
  std::string options;
  bool is_path;
};

struct VmOptions {
  BROMO_OPTION_FIELDS(BROMO_VM_OPTIONS)

  size_t thread_stack_size = kMiB;  // In bytes, a whole number of pages.
  VerifyMode verify_mode = VerifyMode::kRemote;
  ShareMode share_mode = ShareMode::kAuto;
  bool enable_preview = false;
  bool finalization = true;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionDirective> assertion_directives;  // In the order given: the last one wins.

  // The -D options, and the launcher's options in the form that the library reads. Each name occurs once.
  // Boot adds those that describe the VM and its home.
  std::vector<SystemProperty> properties;
  std::vector<std::string> boot_class_path_append;
  std::vector<ModulePatch> module_patches;
  std::vector<Agent> agents;
  std::vector<std::string> arguments;  // For JVM_GetVmArguments: without what the launcher adds.

  std::optional<std::string_view> property(std::string_view name) const;
  void set_property(std::string_view name, std::string_view value);
};

VmOptions& vm_options();

// Fills all parts of the table and sets up logging, from JAVA_TOOL_OPTIONS, `arguments` and
// _JAVA_OPTIONS in that order. The error is text for stderr, without a final newline.
Result<void, std::string> parse_options(std::span<const std::string_view> arguments,
                                        bool ignore_unrecognized);

// Serves PrintFlagsFinal and PrintCommandLineFlags. Boot calls it once the heap has chosen its sizes.
void print_requested_options();

}  // namespace bromo
