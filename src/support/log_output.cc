#include "support/log_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <optional>
#include <utility>

#include "support/format.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

constexpr size_t kMostFiles = 1000;

using Calendar = tm* (*)(const time_t*, tm*);

std::string format_time(const char* pattern, int64_t nanos, Calendar calendar) {
  const time_t seconds = nanos / kNanosPerSecond;
  tm fields{};
  std::array<char, 64> text{};
  return {text.data(), strftime(text.data(), text.size(), pattern, calendar(&seconds, &fields))};
}

std::string iso_time(Calendar calendar) {
  const int64_t now = wall_clock_nanos();
  return fmt::format("{}.{:03}{}", format_time("%FT%T", now, calendar), now / kNanosPerMilli % 1000,
                     format_time("%z", now, calendar));
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

struct Message {
  std::string_view level;
  std::string_view tags;
};

struct Decorator {
  std::string_view name;
  std::string_view abbreviation;
  std::string (*text)(const Message&);
};

// In the order in which they are printed.
constexpr Decorator kDecorators[] = {
    {"time", "t", [](const Message&) { return iso_time(localtime_r); }},
    {"utctime", "utc", [](const Message&) { return iso_time(gmtime_r); }},
    {"uptime", "u",
     [](const Message&) {
       return fmt::format("{:.3f}s", static_cast<double>(uptime_nanos()) / kNanosPerSecond);
     }},
    {"timemillis", "tm",
     [](const Message&) { return fmt::format("{}ms", wall_clock_nanos() / kNanosPerMilli); }},
    {"uptimemillis", "um",
     [](const Message&) { return fmt::format("{}ms", uptime_nanos() / kNanosPerMilli); }},
    {"timenanos", "tn", [](const Message&) { return fmt::format("{}ns", monotonic_nanos()); }},
    {"uptimenanos", "un", [](const Message&) { return fmt::format("{}ns", uptime_nanos()); }},
    {"hostname", "hn", [](const Message&) { return host_name(); }},
    {"pid", "p", [](const Message&) { return std::to_string(getpid()); }},
    {"tid", "ti", [](const Message&) { return std::to_string(gettid()); }},
    {"level", "l", [](const Message& message) { return std::string(message.level); }},
    {"tags", "tg", [](const Message& message) { return std::string(message.tags); }},
};

// The first of PATH.0 to PATH.count-1 that is free, or else the oldest.
std::string next_archive(const std::string& path, size_t count) {
  const size_t digits = std::to_string(count - 1).size();
  std::optional<std::pair<int64_t, std::string>> oldest;
  for (size_t i = 0; i < count; ++i) {
    std::string name = fmt::format("{}.{:0{}}", path, i, digits);
    struct stat status {};
    if (stat(name.c_str(), &status) != 0) return name;
    const int64_t changed = status.st_mtim.tv_sec * kNanosPerSecond + status.st_mtim.tv_nsec;
    if (!oldest || changed < oldest->first) oldest.emplace(changed, std::move(name));
  }
  return oldest->second;
}

}  // namespace

Result<LogDecorators, std::string> LogDecorators::parse(std::string_view list) {
  static_assert(std::size(kDecorators) == kCount);
  LogDecorators decorators;
  if (list == "none") return decorators;
  for (const std::string_view name : split(list, ',')) {
    const auto* found =
        std::find_if(std::begin(kDecorators), std::end(kDecorators),
                     [&](const Decorator& each) { return name == each.name || name == each.abbreviation; });
    if (found == std::end(kDecorators)) return fmt::format("Invalid decorator '{}'.", name);
    decorators.chosen_[found - kDecorators] = true;
  }
  return decorators;
}

std::string LogDecorators::prefix(std::string_view level, std::string_view tags) {
  std::string prefix;
  for (size_t i = 0; i < kCount; ++i) {
    if (!chosen_[i]) continue;
    const std::string text = kDecorators[i].text({level, tags});
    widths_[i] = std::max(widths_[i], text.size());
    prefix += fmt::format("[{:{}}]", text, widths_[i]);
  }
  return prefix.empty() ? prefix : prefix + ' ';
}

Result<LogSink, std::string> LogSink::open(std::string_view name, std::string_view options) {
  LogSink sink;
  for (std::string_view value : split(options, ',')) {
    const std::string_view key = take_until(value, '=');
    const std::optional<size_t> number = parse_size(value);
    if (key == "filecount" && number && *number <= kMostFiles) {
      sink.file_count_ = *number;
    } else if (key == "filesize" && number) {
      sink.file_size_ = *number;
    } else if (key != "foldmultilines" || value != "false") {
      return fmt::format("Invalid option '{}={}' for log output ({}).", key, value, name);
    }
  }
  if (name == "stdout" || name == "stderr") {
    sink.descriptor_ = name == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
    sink.file_count_ = 0;
    return sink;
  }
  sink.path_ = replace_all(name, "%p", std::to_string(getpid()));
  sink.path_ = replace_all(sink.path_, "%hn", host_name());
  sink.path_ =
      replace_all(sink.path_, "%t", format_time("%F_%H-%M-%S", start_wall_clock_nanos(), localtime_r));
  if (!sink.start_file()) {
    const OsError error{errno};
    return fmt::format("Error opening log file '{}': {}", sink.path_, error.text());
  }
  return sink;
}

bool LogSink::start_file() {
  struct stat status {};
  const bool exists = lstat(path_.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) file_count_ = 0;  // Never rename a device, a pipe or a link.
  if (exists && file_count_ > 0 &&
      std::rename(path_.c_str(), next_archive(path_, file_count_).c_str()) != 0) {
    return false;
  }
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = descriptor;
  written_ = 0;
  return true;
}

void LogSink::write(std::string_view line) {
  write_text(descriptor_, line);
  written_ += line.size();
  // If no new file can be had, the present one grows.
  if (file_count_ > 0 && file_size_ > 0 && written_ >= file_size_ && !start_file()) file_count_ = 0;
}

}  // namespace bromo
