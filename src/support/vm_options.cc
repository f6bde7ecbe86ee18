// Reads the options that are not of the -XX form, and turns those of the module system into the
// properties that the library expects.
#include "support/vm_options.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>

#include "support/flags.h"
#include "support/log.h"
#include "support/log_options.h"
#include "support/option_sources.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

using Status = Result<void, std::string>;

constexpr size_t kSmallestStack = 136 * kKiB;

// An option that only stands for -XX settings, separated by spaces.
struct Shorthand {
  std::string_view option;
  std::string_view settings;
};

constexpr Shorthand kShorthands[] = {
    {"-Xint", "-UseCompiler +UseInterpreter"},
    {"-Xmixed", "+UseCompiler +UseInterpreter"},
    {"-Xcomp", "+UseCompiler -UseInterpreter -BackgroundCompilation"},
    {"-Xbatch", "-BackgroundCompilation"},
    {"-Xrs", "+ReduceSignalUsage"},
    {"-Xnoclassgc", "-ClassUnloading"},
    {"-Xcheck:jni", "+CheckJNICalls"},
    {"-Xconcgc", "+UseConcMarkSweepGC"},
    {"-Xincgc", "+UseConcMarkSweepGC"},
    {"-XX:+AggressiveHeap", "+UseParallelGC MaxRAMPercentage=50"},
    {"-XX:-AggressiveHeap", ""},
    {"-verbose", "+TraceClassLoading +TraceClassUnloading"},
    {"-verbose:class", "+TraceClassLoading +TraceClassUnloading"},
    {"-verbose:gc", "+PrintGC"},
    {"-Xdebug", ""},
    {"-Xnoagent", ""},
    // The invocation API's hooks, whose functions come beside the option's text.
    {"vfprintf", ""},
    {"exit", ""},
    {"abort", ""},
};

struct SizeOption {
  std::string_view prefix;
  std::string_view flags;
  std::string_view meaning;
  size_t minimum;
};

constexpr SizeOption kSizeOptions[] = {
    {"-Xmx", "MaxHeapSize", "maximum heap size", 1},
    {"-Xms", "InitialHeapSize MinHeapSize", "initial heap size", 0},
    {"-Xmn", "NewSize MaxNewSize", "initial young generation size", 1},
    {"-Xmaxjitcodesize", "ReservedCodeCacheSize", "maximum code cache size", 1},
};

struct ModuleOption {
  std::string_view prefix;
  std::string_view property;
  bool repeats;  // If so, the properties are numbered from 0.
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
};

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

Status set_known_flag(std::string_view setting) {
  Result<void, FlagError> result = set_flag(setting);
  return result.ok() ? Status() : result.error().message;
}

Status set_size(const SizeOption& size_option, std::string_view option) {
  const std::optional<size_t> size = parse_size(option.substr(size_option.prefix.size()));
  if (!size || *size < size_option.minimum || *size > kAnySize) {
    return fmt::format("Invalid {}: {}", size_option.meaning, option);
  }
  for (const std::string_view flag : split(size_option.flags, ' ')) {
    TRY(set_known_flag(fmt::format("{}={}", flag, *size)));
  }
  return {};
}

Status set_stack_size(std::string_view text) {
  const std::optional<size_t> size = parse_size(text);
  if (!size) return fmt::format("Invalid thread stack size: -Xss{}", text);
  if (*size > kGiB) return fmt::format("Invalid thread stack size: -Xss{}\nThe largest size is 1g.", text);
  return set_known_flag(fmt::format("ThreadStackSize={}", align_up(*size, kKiB) / kKiB));
}

// Java 8 gave the heap's share of memory as a divisor, as in -XX:MaxRAMFraction=4.
Status set_ram_fraction(std::string_view option, std::string_view percentage_flag) {
  const std::optional<size_t> divisor = parse_size(option.substr(option.find('=') + 1));
  if (!divisor || *divisor == 0) return fmt::format("Improperly specified VM option '{}'", option.substr(4));
  return set_known_flag(fmt::format("{}={}", percentage_flag, 100.0 / static_cast<double>(*divisor)));
}

Status set_log(std::string_view option, std::string_view specification) {
  Status configured = configure_log(specification);
  return configured.ok() ? configured
                         : fmt::format("Invalid -Xlog option '{}': {}", option, configured.error());
}

class Parser {
 public:
  Parser(bool ignores_any_unknown, bool ignores_nonstandard_unknown)
      : ignores_any_unknown_(ignores_any_unknown), ignores_nonstandard_unknown_(ignores_nonstandard_unknown) {
    for (size_t i = 0; i < options_.properties.size(); ++i)
      property_indices_[options_.properties[i].name] = i;
  }

  Status parse(std::string_view option) {
    std::string_view rest = option;
    if (consume(rest, "-D")) return parse_property(rest);
    for (const Shorthand& shorthand : kShorthands) {
      if (option != shorthand.option) continue;
      for (const std::string_view setting : split(shorthand.settings, ' ')) TRY(set_known_flag(setting));
      return {};
    }
    if (consume(rest, "-XX:")) return parse_flag(option, rest);
    if (option.starts_with("-X")) return parse_nonstandard(option);
    if (option.starts_with("--")) return parse_long(option);
    if (option == "-verbose:jni") return configure_log("jni+resolve=debug");
    if (option == "-verbose:module") return configure_log("module+load");
    if (parse_assertion(option) || parse_agent(option)) return {};
    return unknown(option);
  }

  // Derives what depends on the last of several options.
  Status finish() {
    if (options_.thread_stack_size_kib != 0) {
      options_.thread_stack_size = align_up(options_.thread_stack_size_kib * kKiB, kPageSize);
    }
    if (options_.thread_stack_size < kSmallestStack) {
      return fmt::format("The Java thread stack size specified is too small. Specify at least {}k",
                         kSmallestStack / kKiB);
    }
    if (was_set(&options_.max_direct_memory_size)) {
      set_property("sun.nio.MaxDirectMemorySize", std::to_string(options_.max_direct_memory_size));
    }
    if (was_set(&options_.auto_box_cache_max)) {
      set_property("java.lang.Integer.IntegerCache.high", std::to_string(options_.auto_box_cache_max));
    }
    std::string appended;
    for (const std::string& entry : options_.boot_class_path_append) appended.append(":").append(entry);
    if (!appended.empty()) set_property("jdk.boot.class.path.append", appended.substr(1));
    return apply_log_options();
  }

 private:
  Status unknown(std::string_view option) const {
    const bool is_nonstandard = option.starts_with("-X") || option.starts_with('_');
    if (ignores_any_unknown_ || (ignores_nonstandard_unknown_ && is_nonstandard)) return {};
    return fmt::format("Unrecognized option: {}", option);
  }

  void set_property(std::string_view name, std::string_view value) {
    const auto [entry, is_new] = property_indices_.emplace(name, options_.properties.size());
    if (is_new) options_.properties.push_back({std::string(name), ""});
    options_.properties[entry->second].value = value;
  }

  Status parse_property(std::string_view value) {
    const std::string_view name = take_until(value, '=');
    if (name == "java.endorsed.dirs" && !value.empty()) {
      return fmt::format("-Djava.endorsed.dirs={} is not supported. Use --upgrade-module-path.", value);
    }
    for (const ModuleOption& reserved : kModuleOptions) {
      std::string_view suffix = name;
      if (consume(suffix, reserved.property) && (suffix.empty() || suffix.starts_with('.'))) {
        warn(fmt::format("Ignoring -D{}, which is reserved. Use {}", name, reserved.prefix));
        return {};
      }
    }
    set_property(name, value);
    return {};
  }

  Status parse_flag(std::string_view option, std::string_view setting) {
    if (setting == "-BytecodeVerificationRemote") return parse_nonstandard("-Xverify:none");
    if (setting == "+BytecodeVerificationLocal") return parse_nonstandard("-Xverify:all");
    if (setting.starts_with("MaxRAMFraction=")) return set_ram_fraction(option, "MaxRAMPercentage");
    if (setting.starts_with("MinRAMFraction=")) return set_ram_fraction(option, "MinRAMPercentage");
    if (setting.starts_with("InitialRAMFraction=")) return set_ram_fraction(option, "InitialRAMPercentage");
    Result<void, FlagError> result = set_flag(setting);
    if (result.ok() || (result.error().is_unknown_name && unknown(option).ok())) return {};
    return result.error().message;
  }

  Status parse_nonstandard(std::string_view option) {
    for (const SizeOption& size_option : kSizeOptions) {
      if (option.starts_with(size_option.prefix)) return set_size(size_option, option);
    }
    std::string_view rest = option;
    if (consume(rest, "-Xss")) return set_stack_size(rest);
    if (consume(rest, "-Xloggc:")) return set_known_flag(fmt::format("GCLogFile={}", rest));
    if (option == "-Xlog:help") {
      write_text(STDOUT_FILENO, log_help());
      _exit(0);
    }
    if (option == "-Xlog") return set_log(option, "all");
    if (consume(rest, "-Xlog:")) return set_log(option, rest);
    if (consume(rest, "-Xbootclasspath/a:")) {
      for (const std::string_view entry : split(rest, ':'))
        options_.boot_class_path_append.emplace_back(entry);
    } else if (option.starts_with("-Xbootclasspath:") || option.starts_with("-Xbootclasspath/p:")) {
      return fmt::format("{} is no longer a supported option. Use --patch-module.", take_until(rest, ':'));
    } else if (is_one_of(option, {"-Xverify", "-Xverify:all", "-Xfuture"})) {
      options_.verify_mode = VerifyMode::kAll;
    } else if (option == "-Xverify:remote" || option == "-Xverify:none") {
      options_.verify_mode = option == "-Xverify:none" ? VerifyMode::kNone : VerifyMode::kRemote;
    } else if (option.starts_with("-Xverify:")) {
      return fmt::format("Unrecognized verification option: {}", option);
    } else if (consume(rest, "-Xshare:") && is_one_of(rest, {"off", "auto", "on"})) {
      options_.share_mode = rest == "off"  ? ShareMode::kOff
                            : rest == "on" ? ShareMode::kOn
                                           : ShareMode::kAuto;
    } else if (!parse_agent(option)) {
      return unknown(option);
    }
    return {};
  }

  Status parse_long(std::string_view option) {
    std::string_view rest = option;
    for (const ModuleOption& module_option : kModuleOptions) {
      if (consume(rest, module_option.prefix)) return parse_module_option(module_option, rest);
    }
    if (option == "--enable-preview") {
      options_.enable_preview = true;
    } else if (consume(rest, "--finalization=")) {
      if (!is_one_of(rest, {"enabled", "disabled"})) {
        return fmt::format("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", rest);
      }
      options_.finalization = rest == "enabled";
    } else if (consume(rest, "--sun-misc-unsafe-memory-access=")) {
      if (!is_one_of(rest, {"allow", "warn", "debug", "deny"})) {
        return fmt::format("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'", rest);
      }
      set_property("sun.misc.unsafe.memory.access", rest);
    } else if (option.starts_with("--illegal-access=")) {
      warn(fmt::format("Ignoring option {}; support was removed in 17.0", option));
    } else {
      return unknown(option);
    }
    return {};
  }

  Status parse_module_option(const ModuleOption& option, std::string_view value) {
    if (option.prefix == "--patch-module=") {
      if (value.find('=') == std::string_view::npos)
        return std::string("Missing '=' in --patch-module specification");
      std::string_view path = value;
      const std::string_view module = take_until(path, '=');
      options_.module_patches.push_back({std::string(module), std::string(path)});
    }
    if (option.repeats) {
      set_property(fmt::format("{}.{}", option.property, module_option_counts_[&option - kModuleOptions]++),
                   value);
    } else {
      set_property(option.property, value);
    }
    return {};
  }

  bool parse_assertion(std::string_view option) {
    const bool has_target = option.find(':') != std::string_view::npos;
    const std::string_view verb = take_until(option, ':');
    const bool enabled = verb.starts_with("-e");
    if (!has_target &&
        is_one_of(verb, {"-esa", "-dsa", "-enablesystemassertions", "-disablesystemassertions"})) {
      options_.system_assertions = enabled;
    } else if (!is_one_of(verb, {"-ea", "-da", "-enableassertions", "-disableassertions"})) {
      return false;
    } else if (option.empty()) {
      options_.user_assertions = enabled;
    } else {
      const bool is_package = option.ends_with("...");
      if (is_package) option.remove_suffix(3);
      options_.assertion_directives.push_back({std::string(option), is_package, enabled});
    }
    return true;
  }

  bool parse_agent(std::string_view rest) {
    if (consume(rest, "-javaagent:")) {
      options_.agents.push_back({"instrument", std::string(rest), /*is_path=*/false});
      return parse_long("--add-modules=java.instrument").ok();
    }
    const bool is_path = consume(rest, "-agentpath:");
    const bool is_run = !is_path && consume(rest, "-Xrun");
    if (!is_path && !is_run && !consume(rest, "-agentlib:")) return false;
    const std::string_view library = take_until(rest, is_run ? ':' : '=');
    options_.agents.push_back({std::string(library), std::string(rest), is_path});
    return true;
  }

  VmOptions& options_ = vm_options();
  bool ignores_any_unknown_;
  bool ignores_nonstandard_unknown_;
  std::map<std::string, size_t> property_indices_;
  std::array<int, std::size(kModuleOptions)> module_option_counts_{};
};

bool is_from_launcher(std::string_view option) {
  return option.starts_with("-Djava.class.path=") || option.starts_with("-Dsun.java.command=") ||
         option.starts_with("-Dsun.java.launcher");
}

}  // namespace

VmOptions& vm_options() {
  static auto* options = new VmOptions;
  return *options;
}

std::optional<std::string_view> VmOptions::property(std::string_view name) const {
  for (const SystemProperty& each : properties) {
    if (each.name == name) return each.value;
  }
  return std::nullopt;
}

void VmOptions::set_property(std::string_view name, std::string_view value) {
  for (SystemProperty& each : properties) {
    if (each.name != name) continue;
    each.value = value;
    return;
  }
  properties.push_back({std::string(name), std::string(value)});
}

Status parse_options(std::span<const std::string_view> arguments, bool ignore_unrecognized) {
  uptime_nanos();
  const std::vector<std::string> options = TRY(gather_options(arguments));

  // This flag also covers the options before it.
  bool ignores_any_unknown = false;
  for (const std::string& option : options) {
    if (option == "-XX:+IgnoreUnrecognizedVMOptions") ignores_any_unknown = true;
    if (option == "-XX:-IgnoreUnrecognizedVMOptions") ignores_any_unknown = false;
  }

  Parser parser(ignores_any_unknown, ignore_unrecognized);
  for (const std::string& option : options) {
    TRY(parser.parse(option));
    if (!is_from_launcher(option)) vm_options().arguments.push_back(option);
  }
  TRY(parser.finish());
  if (vm_options().max_fd_limit) raise_open_file_limit();
  return {};
}

void print_requested_options() {
  if (vm_options().print_command_line_flags) write_text(STDOUT_FILENO, describe_set_flags());
  if (vm_options().print_flags_final) write_text(STDOUT_FILENO, describe_all_flags());
}

}  // namespace bromo
