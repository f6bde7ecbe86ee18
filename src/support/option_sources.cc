#include "support/option_sources.h"

#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "support/bits.h"
#include "support/format.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

using Options = std::vector<std::string>;

constexpr size_t kLargestOptionsFile = 16 * kMiB;
constexpr std::string_view kWhiteSpace(" \t\r\n\f\v\0", 7);

Result<Options, std::string> read_options_file(std::string_view path) {
  Result<std::string, OsError> bytes = read_file(std::string(path), kLargestOptionsFile);
  if (!bytes.ok()) return fmt::format("Could not open options file '{}': {}", path, bytes.error().text());
  const std::string text = decode_text_file(bytes.value());
  std::string without_comments;
  for (const std::string_view line : split(text, '\n')) {
    const size_t first = line.find_first_not_of(kWhiteSpace);
    if (first != std::string_view::npos && line[first] != '#') without_comments.append(line).append("\n");
  }
  return split_options(without_comments, path);
}

Result<void, std::string> add_option(Options& options, std::string_view option) {
  const bool names_flags_file = consume(option, "-XX:Flags=");  // Its settings have no "-XX:".
  if (!names_flags_file && !consume(option, "-XX:VMOptionsFile=")) {
    options.emplace_back(option);
    return {};
  }
  const Options contents = TRY(read_options_file(option));
  for (const std::string& each : contents) {
    options.push_back(names_flags_file ? "-XX:" + each : each);
    if (options.back().starts_with("-XX:VMOptionsFile=") || options.back().starts_with("-XX:Flags=")) {
      return fmt::format("The options file '{}' may not refer to another options file", option);
    }
  }
  return {};
}

Result<void, std::string> add_environment(Options& options, const char* variable) {
  const char* text = secure_getenv(variable);
  if (text == nullptr || *text == '\0') return {};
  write_text(STDERR_FILENO, fmt::format("Picked up {}: {}\n", variable, text));
  const Options contents = TRY(split_options(text, variable));
  for (const std::string& option : contents) TRY(add_option(options, option));
  return {};
}

}  // namespace

Result<Options, std::string> split_options(std::string_view text, std::string_view source) {
  Options options;
  bool in_option = false;
  std::optional<char> open_quote;
  for (const char letter : text) {
    if (!open_quote && kWhiteSpace.find(letter) != std::string_view::npos) {
      in_option = false;
      continue;
    }
    if (!in_option) options.emplace_back();
    in_option = true;
    if (letter == open_quote) {
      open_quote.reset();
    } else if (!open_quote && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else {
      options.back() += letter;
    }
  }
  if (open_quote) return fmt::format("Unmatched quote in {}", source);
  return options;
}

Result<Options, std::string> gather_options(std::span<const std::string_view> arguments) {
  Options options;
  TRY(add_environment(options, "JAVA_TOOL_OPTIONS"));
  for (const std::string_view argument : arguments) TRY(add_option(options, argument));
  TRY(add_environment(options, "_JAVA_OPTIONS"));
  return options;
}

}  // namespace bromo
