#include "support/log.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "support/log_output.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

constexpr std::string_view kTagSets[] = {
#define BROMO_LOG_TAG(tag, names) names,
    BROMO_LOG_TAGS(BROMO_LOG_TAG)
#undef BROMO_LOG_TAG
};

// Start scripts name HotSpot's tags, so none of these is a spelling mistake.
constexpr std::string_view kHotSpotTags =
    "add age alloc annotation aot arguments array attach barrier blocks bot breakpoint bytecode cause "
    "cds census class classhisto cleanup codecache compaction compilation condy constantpool constraints "
    "container continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization "
    "dependencies director dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free "
    "freelist gc handshake hashtables heap heapdump humongous ihop iklass indy init inlinecache inlining "
    "install interpreter itables jfr jit jmethod jni jvmci jvmti lambda library link liveness load "
    "loader logging malloc map mark marking membername memops metadata metaspace methodcomparator "
    "methodhandles methodtrace mirror mmu module monitorinflation monitormismatch monitortable native "
    "nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom oopmap oops oopstorage os "
    "owner page pagesize parser patch path perf periodic phases plab placeholders preempt preorder "
    "preview promotion ptrqueue purge record redefine ref refine region reloc remset resolve safepoint "
    "sampling scavenge sealed setting smr stackbarrier stackmap stacktrace stackwalk start startup "
    "startuptime state stats streaming stringdedup stringtable stubs subclass survivor suspend sweep "
    "symboltable system table task thread throttle timer tlab tracking training trimnative unload unmap "
    "unshareable update valuebasedclasses verification verify vmmutex vmoperation vmthread vtables "
    "vtablestubs";

constexpr std::string_view kLevelNames[] = {"off", "error", "warning", "info", "debug", "trace"};
constexpr int kFirstLevel = static_cast<int>(LogLevel::kOff);
constexpr std::string_view kDefaultDecorators = "uptime,level,tags";

struct Output {
  std::string name;
  LogSink sink;
  LogDecorators decorators;
  LogLevels levels;
};

constinit std::mutex output_lock;

std::vector<Output>& outputs() {
  static auto* outputs = new std::vector<Output>{
      {"stdout", LogSink::open("stdout", "").take(), LogDecorators::parse(kDefaultDecorators).take(), {}}};
  return *outputs;
}

template <typename Range>
bool contains(const Range& words, std::string_view word) {
  return std::find(std::begin(words), std::end(words), word) != std::end(words);
}

bool is_tag(std::string_view tag) {
  return std::any_of(std::begin(kTagSets), std::end(kTagSets),
                     [&](std::string_view set) { return contains(split(set, ','), tag); }) ||
         contains(split(kHotSpotTags, ' '), tag);
}

// "gc+heap=debug" selects the set of exactly those tags, and "gc+heap*" every set that has them.
Result<void, std::string> select(std::string_view selection, LogLevels& levels) {
  std::string_view level_name = selection;
  std::string_view names = take_until(level_name, '=');
  const auto* found =
      std::find(std::begin(kLevelNames), std::end(kLevelNames), level_name.empty() ? "info" : level_name);
  if (found == std::end(kLevelNames)) return fmt::format("Invalid level '{}' in log selection.", level_name);
  const auto level = static_cast<LogLevel>(found - kLevelNames + kFirstLevel);

  if (names == "all") names = "*";
  const bool is_wildcard = names.ends_with('*');
  const std::vector<std::string_view> tags = split(names.substr(0, names.size() - is_wildcard), '+');
  for (const std::string_view tag : tags) {
    if (!is_tag(tag)) return fmt::format("Invalid tag '{}' in log selection.", tag);
  }

  bool matched = false;
  for (size_t i = 0; i < levels.size(); ++i) {
    const std::vector<std::string_view> set = split(kTagSets[i], ',');
    if ((is_wildcard || set.size() == tags.size()) &&
        std::all_of(tags.begin(), tags.end(), [&](std::string_view tag) { return contains(set, tag); })) {
      levels[i] = level;
      matched = true;
    }
  }
  if (!matched && level >= LogLevel::kInfo) warn(fmt::format("No tag set matches selection: {}", names));
  return {};
}

// A file's name may be in double quotes, to keep its colons.
std::string take_output_name(std::string_view& text) {
  std::string name;
  bool quoted = false;
  for (; !text.empty() && (quoted || text.front() != ':'); text.remove_prefix(1)) {
    if (text.front() == '"') {
      quoted = !quoted;
    } else {
      name += text.front();
    }
  }
  consume(text, ":");
  if (name.empty() || name == "#0") return "stdout";
  return name == "#1" ? "stderr" : name.starts_with("file=") ? name.substr(5) : name;
}

Result<void, std::string> configure_output(std::string_view specification) {
  const std::string_view selections = take_until(specification, ':');
  const std::string name = take_output_name(specification);
  const std::string_view decorator_list = take_until(specification, ':');
  const LogDecorators decorators =
      TRY(LogDecorators::parse(decorator_list.empty() ? kDefaultDecorators : decorator_list));

  auto output =
      std::find_if(outputs().begin(), outputs().end(), [&](const Output& each) { return each.name == name; });
  LogLevels levels{};
  if (output != outputs().end()) {
    levels = output->levels;
  } else {
    levels.fill(LogLevel::kOff);
  }
  for (const std::string_view selection : split(selections.empty() ? "all" : selections, ',')) {
    TRY(select(selection, levels));
  }

  if (output == outputs().end()) {
    LogSink sink = TRY(LogSink::open(name, specification));
    outputs().push_back({name, std::move(sink), decorators, levels});
    return {};
  }
  output->levels = levels;
  if (!decorator_list.empty()) output->decorators = decorators;
  return {};
}

}  // namespace

Result<void, std::string> configure_log(std::string_view specification) {
  const std::lock_guard lock(output_lock);
  if (specification == "disable") {
    outputs().resize(1);
    outputs().front().levels.fill(LogLevel::kOff);
  } else if (specification != "async" && !specification.starts_with("async:")) {  // Only a matter of speed.
    TRY(configure_output(specification));
  }
  for (size_t i = 0; i < wanted_log_levels.size(); ++i) {
    LogLevel wanted = LogLevel::kOff;
    for (const Output& output : outputs()) wanted = std::max(wanted, output.levels[i]);
    wanted_log_levels[i] = wanted;
  }
  return {};
}

void log_message(LogLevel level, LogTag tag, fmt::string_view format, fmt::format_args arguments) {
  const std::string text = fmt::vformat(format, arguments);
  const auto index = static_cast<size_t>(tag);
  const std::string_view level_name = kLevelNames[static_cast<int>(level) - kFirstLevel];
  const std::lock_guard lock(output_lock);
  for (Output& output : outputs()) {
    if (level > output.levels[index]) continue;
    // Every line is decorated, so a line break in a program's text cannot forge an entry.
    std::string_view rest = text;
    do {
      output.sink.write(fmt::format("{}{}\n", output.decorators.prefix(level_name, kTagSets[index]),
                                    take_until(rest, '\n')));
    } while (!rest.empty());
  }
}

void warn(std::string_view message) {
  write_text(STDERR_FILENO, fmt::format("Bromo warning: {}\n", message));
}

}  // namespace bromo
