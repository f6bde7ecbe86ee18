#include "support/flags.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <optional>
#include <type_traits>
#include <vector>

#include "support/compiler_options.h"
#include "support/foreign_flags.h"
#include "support/heap_options.h"
#include "support/log.h"
#include "support/log_options.h"
#include "support/text.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

template <typename T>
constexpr FlagType number_type() {
  static_assert(std::is_same_v<T, int> || std::is_same_v<T, size_t> || std::is_same_v<T, double>);
  return std::is_same_v<T, int>      ? FlagType::kInt
         : std::is_same_v<T, size_t> ? FlagType::kSize
                                     : FlagType::kDouble;
}

#define ROW(type, field, name, minimum, maximum, help) \
  Flag{#name,                                          \
       type,                                           \
       kPart,                                          \
       offsetof(Options, field),                       \
       static_cast<double>(minimum),                   \
       static_cast<double>(maximum),                   \
       help},
#define FLAG_ROW(field, name, initial, help) ROW(FlagType::kBool, field, name, 0, 0, help)
#define TEXT_ROW(field, name, initial, help) ROW(FlagType::kText, field, name, 0, 0, help)
#define NUMBER_ROW(type, field, name, initial, minimum, maximum, help) \
  ROW(number_type<type>(), field, name, minimum, maximum, help)
#define ROWS(TABLE, Struct, part)                             \
  [] {                                                        \
    using Options = Struct;                                   \
    constexpr FlagPart kPart = FlagPart::part;                \
    return std::array{TABLE(FLAG_ROW, NUMBER_ROW, TEXT_ROW)}; \
  }()

template <size_t... kSizes>
constexpr auto concatenate(const std::array<Flag, kSizes>&... parts) {
  std::array<Flag, (kSizes + ...)> all{};
  auto next = all.begin();
  ((next = std::copy(parts.begin(), parts.end(), next)), ...);
  return all;
}

constexpr auto kFlags = concatenate(
    ROWS(BROMO_VM_OPTIONS, VmOptions, kVm), ROWS(BROMO_HEAP_OPTIONS, HeapOptions, kHeap),
    ROWS(BROMO_COMPILER_OPTIONS, CompilerOptions, kCompiler), ROWS(BROMO_LOG_OPTIONS, LogOptions, kLog));

constexpr FlagAlias kAliases[] = {
    {"MaxPermSize", "MaxMetaspaceSize"},
    {"ParallelCMSThreads", "ConcGCThreads"},
    {"PermSize", "MetaspaceSize"},
    {"UseCGroupMemoryLimitForHeap", "UseContainerSupport"},
};

constinit std::bitset<kFlags.size()> set_by_user;

size_t index_of(const Flag& flag) { return &flag - kFlags.data(); }

std::string_view type_name(FlagType type) {
  constexpr std::string_view kNames[] = {"bool", "int", "size_t", "double", "ccstr"};
  return kNames[static_cast<size_t>(type)];
}

struct Setting {
  explicit Setting(std::string_view text) : value(text) {
    if (consume(value, "+") || consume(value, "-")) enables = text.front() == '+';
    shown = value;
    has_value = value.find('=') != std::string_view::npos;
    name = take_until(value, '=');
    if (has_value && name.ends_with(':')) name.remove_suffix(1);  // Name:=value.
  }

  std::string_view shown;  // As messages quote it, without a sign.
  std::string_view name;
  std::string_view value;
  std::optional<bool> enables;
  bool has_value;
};

FlagError improper(const Setting& setting, std::string_view reason = "") {
  return {fmt::format("{}Improperly specified VM option '{}'", reason, setting.shown)};
}

Result<void, FlagError> check_form(const Setting& setting, FlagType type) {
  if (type == FlagType::kBool && !setting.enables) {
    return FlagError{fmt::format("Missing +/- setting for VM option '{}'", setting.shown)};
  }
  if (type != FlagType::kBool && setting.enables) {
    return FlagError{fmt::format("Unexpected +/- setting in VM option '{}'", setting.shown)};
  }
  if (setting.has_value == (type == FlagType::kBool)) return improper(setting);
  return {};
}

std::optional<double> parse_value(std::string_view text, FlagType type) {
  if (type == FlagType::kDouble) {
    const std::optional<double> value = parse_number<double>(text);
    if (value && std::isfinite(*value)) return value;
  }
  const double sign = consume(text, "-") ? -1 : 1;
  const std::optional<size_t> size = parse_size(text);
  return size ? std::optional(sign * static_cast<double>(*size)) : std::nullopt;
}

Result<void, FlagError> assign_number(const Flag& flag, const Setting& setting) {
  const std::optional<double> value = parse_value(setting.value, flag.type);
  if (!value) return improper(setting);
  if (*value < flag.minimum || *value > flag.maximum) {
    return improper(setting, fmt::format("{} {} is outside the allowed range [ {} ... {} ]\n",
                                         type_name(flag.type), setting.shown, flag.minimum, flag.maximum));
  }
  if (flag.type == FlagType::kInt) {
    *static_cast<int*>(flag.field()) = static_cast<int>(*value);
  } else if (flag.type == FlagType::kSize) {
    *static_cast<size_t*>(flag.field()) = static_cast<size_t>(*value);
  } else {
    *static_cast<double*>(flag.field()) = *value;
  }
  return {};
}

Result<void, FlagError> assign(const Flag& flag, const Setting& setting) {
  TRY(check_form(setting, flag.type));
  if (flag.type == FlagType::kBool) {
    *static_cast<bool*>(flag.field()) = *setting.enables;
  } else if (flag.type == FlagType::kText) {
    // Options last as long as the process.
    *static_cast<std::string_view*>(flag.field()) = *new std::string(setting.value);
  } else {
    TRY(assign_number(flag, setting));
  }
  set_by_user[index_of(flag)] = true;
  return {};
}

Result<void, FlagError> pass_over(const ForeignFlag& flag, const Setting& setting, std::string_view text) {
  TRY(check_form(setting, flag.type));
  if (flag.type == FlagType::kDouble && !parse_value(setting.value, flag.type)) return improper(setting);
  const bool turns_on =
      setting.enables.value_or(!setting.value.empty() && setting.value != "off" && setting.value != "0");
  if (flag.asks_for_behaviour && turns_on)
    warn(fmt::format("-XX:{} is not supported, and has no effect", text));
  return {};
}

FlagError unknown(const Setting& setting) {
  constexpr size_t kLongestName = 80;
  std::string suggestion;
  size_t least = setting.name.size() / 3 + 1;
  const auto consider = [&](std::string_view name, FlagType type) {
    const size_t distance = edit_distance(setting.name, name);
    if (distance >= least) return;
    least = distance;
    suggestion = type == FlagType::kBool ? fmt::format("\nDid you mean '(+/-){}'?", name)
                                         : fmt::format("\nDid you mean '{}=<value>'?", name);
  };
  if (setting.name.size() <= kLongestName) {
    for (const Flag& flag : kFlags) consider(flag.name, flag.type);
    for_each_foreign_flag([&](const ForeignFlag& flag) { consider(flag.name, flag.type); });
  }
  return {fmt::format("Unrecognized VM option '{}'{}", setting.shown, suggestion), /*is_unknown_name=*/true};
}

std::vector<const Flag*> flags_by_name() {
  std::vector<const Flag*> flags;
  flags.reserve(kFlags.size());
  for (const Flag& flag : kFlags) flags.push_back(&flag);
  std::sort(flags.begin(), flags.end(), [](const Flag* a, const Flag* b) { return a->name < b->name; });
  return flags;
}

}  // namespace

void* Flag::field() const {
  void* const parts[] = {&vm_options(), &heap_options(), &compiler_options(), &log_options()};
  return static_cast<char*>(parts[static_cast<size_t>(part)]) + offset;
}

std::string Flag::value_text() const {
  switch (type) {
    case FlagType::kBool:
      return fmt::format("{}", *static_cast<bool*>(field()));
    case FlagType::kInt:
      return fmt::format("{}", *static_cast<int*>(field()));
    case FlagType::kSize:
      return fmt::format("{}", *static_cast<size_t*>(field()));
    case FlagType::kDouble:
      return fmt::format("{:f}", *static_cast<double*>(field()));
    case FlagType::kText:
      return std::string(*static_cast<std::string_view*>(field()));
  }
  fatal("no such flag type");
}

std::span<const Flag> all_flags() { return kFlags; }
std::span<const FlagAlias> flag_aliases() { return kAliases; }

const Flag* find_flag(std::string_view name) {
  const auto* found =
      std::find_if(kFlags.begin(), kFlags.end(), [&](const Flag& flag) { return flag.name == name; });
  return found == kFlags.end() ? nullptr : found;
}

bool was_set(const void* field) {
  if (set_by_user.none()) return false;
  return std::any_of(kFlags.begin(), kFlags.end(),
                     [&](const Flag& flag) { return set_by_user[index_of(flag)] && flag.field() == field; });
}

Result<void, FlagError> set_flag(std::string_view text) {
  Setting setting(text);
  for (const FlagAlias& alias : kAliases) {
    if (setting.name == alias.name) setting.name = alias.current_name;
  }
  if (const Flag* flag = find_flag(setting.name)) return assign(*flag, setting);
  if (const std::optional<ForeignFlag> flag = find_foreign_flag(setting.name))
    return pass_over(*flag, setting, text);
  return unknown(setting);
}

void reset_options() {
  vm_options() = {};
  heap_options() = {};
  compiler_options() = {};
  log_options() = {};
  set_by_user.reset();
}

std::string describe_all_flags() {
  std::string text = "[Global flags]\n";
  for (const Flag* flag : flags_by_name()) {
    text += fmt::format("{:>9} {:40} = {:30} {:>20} {{{}}}\n", type_name(flag->type), flag->name,
                        flag->value_text(), "{product}",
                        set_by_user[index_of(*flag)] ? "command line" : "default");
  }
  return text;
}

std::string describe_set_flags() {
  std::string text;
  for (const Flag* flag : flags_by_name()) {
    if (!set_by_user[index_of(*flag)]) continue;
    text += flag->type == FlagType::kBool
                ? fmt::format("-XX:{}{} ", *static_cast<bool*>(flag->field()) ? '+' : '-', flag->name)
                : fmt::format("-XX:{}={} ", flag->name, flag->value_text());
  }
  return text + '\n';
}

}  // namespace bromo
