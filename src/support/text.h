#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bromo {

// Removes `prefix` from the front of `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns the text before the first separator, which is dropped.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(part.size() < text.size() ? part.size() + 1 : part.size());
  return part;
}

// Leaves out empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string replace_all(std::string_view text, std::string_view pattern, std::string_view replacement);

// The whole of `text` as a number.
template <typename T, typename... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A decimal or 0x number, then perhaps k, m, g or t in either case.
std::optional<size_t> parse_size(std::string_view text);

// Insertions, deletions and replacements between two ASCII words, whatever their case.
size_t edit_distance(std::string_view from, std::string_view to);

// A text file's contents as UTF-8, given UTF-8 or, after a byte order mark, UTF-16.
std::string decode_text_file(std::string_view bytes);

}  // namespace bromo
