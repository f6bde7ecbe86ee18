#include "support/text.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace bromo {
namespace {

char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

void append_utf8(std::string& text, uint32_t point) {
  constexpr uint8_t kLeadBits[] = {0x00, 0xC0, 0xE0, 0xF0};
  const int tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeadBits[tail] | point >> 6 * tail);
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
}

std::string decode_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](size_t i) -> uint32_t {
    return static_cast<uint8_t>(bytes[i + !big_endian]) << 8 | static_cast<uint8_t>(bytes[i + big_endian]);
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    uint32_t point = unit_at(i);
    if ((point & 0xFC00) == 0xD800 && i + 3 < bytes.size() && (unit_at(i + 2) & 0xFC00) == 0xDC00) {
      i += 2;
      point = 0x10000 + ((point & 0x3FF) << 10 | (unit_at(i) & 0x3FF));
    }
    append_utf8(text, point);
  }
  return text;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    if (const std::string_view part = take_until(text, separator); !part.empty()) parts.push_back(part);
  }
  return parts;
}

std::string replace_all(std::string_view text, std::string_view pattern, std::string_view replacement) {
  std::string result;
  for (size_t at = text.find(pattern); at != std::string_view::npos; at = text.find(pattern)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + pattern.size());
  }
  return result.append(text);
}

std::optional<size_t> parse_size(std::string_view text) {
  const size_t unit =
      text.empty() ? std::string_view::npos : std::string_view("kmgt").find(to_lower(text.back()));
  size_t shift = 0;
  if (unit != std::string_view::npos) {
    shift = 10 * (unit + 1);
    text.remove_suffix(1);
  }
  const int base = consume(text, "0x") || consume(text, "0X") ? 16 : 10;
  const std::optional<size_t> count = parse_number<size_t>(text, base);
  if (!count || *count > SIZE_MAX >> shift) return std::nullopt;
  return *count << shift;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (to_lower(letter) != to_lower(to[i - 1]));
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string decode_text_file(std::string_view bytes) {
  if (consume(bytes, "\xFF\xFE")) return decode_utf16(bytes, /*big_endian=*/false);
  if (consume(bytes, "\xFE\xFF")) return decode_utf16(bytes, /*big_endian=*/true);
  consume(bytes, "\xEF\xBB\xBF");
  return std::string(bytes);
}

}  // namespace bromo
