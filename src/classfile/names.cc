#include "classfile/names.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace bromo::classfile {
namespace {

enum CharacterKind : uint8_t {
  kSlash = 1,
  kSeparator = 2,  // . ; [
  kAngle = 4,
  kNotIdentifier = 8,  // Characters past ASCII all pass for letters.
  kDigit = 16,
};

constexpr std::array<uint8_t, 256> kKinds = [] {
  std::array<uint8_t, 256> kinds{};
  for (unsigned c = 0; c < 128; ++c) {
    const bool is_letter = ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
    if (!is_letter) kinds[c] = c >= '0' && c <= '9' ? kDigit : kNotIdentifier;
  }
  kinds['/'] = kSlash;
  for (const unsigned char c : {'.', ';', '['}) kinds[c] |= kSeparator;
  for (const unsigned char c : {'<', '>'}) kinds[c] |= kAngle;
  return kinds;
}();

unsigned kind_of(char c) { return kKinds[static_cast<uint8_t>(c)]; }

bool is_name_without(std::string_view text, unsigned forbidden, NameRules rules) {
  if (text.empty()) return false;
  if (rules == NameRules::kIdentifiers) {
    if (kind_of(text[0]) == kDigit) return false;
    forbidden |= kNotIdentifier;
  }
  unsigned kinds = 0;
  unsigned previous = 0;
  unsigned doubled = 0;
  for (const char c : text) {
    const unsigned kind = kind_of(c);
    kinds |= kind;
    doubled |= kind & previous;
    previous = kind;
  }
  return ((kinds & forbidden) | (doubled & kSlash)) == 0;
}

// The length of the field descriptor that `text` starts with, or 0.
size_t field_descriptor_length(std::string_view text, NameRules rules) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return 0;
  if (text[dimensions] != 'L') return is_primitive(value_type_of(text[dimensions])) ? dimensions + 1 : 0;
  const size_t end = text.find(';', dimensions);
  if (end == std::string_view::npos) return 0;
  return is_class_name(text.substr(dimensions + 1, end - dimensions - 1), rules) ? end + 1 : 0;
}

template <typename Word>
bool is_plain_word(const char* bytes) {
  constexpr Word kOnes = static_cast<Word>(~Word{0}) / 0xff;
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return ((word | (word - kOnes)) & (kOnes * 0x80)) == 0;
}

// Whether all bytes are from 1 to 127. The last word may overlap the one before it.
bool is_plain_ascii(std::string_view text) {
  const char* start = text.data();
  const size_t size = text.size();
  if (size < 4)
    return std::all_of(text.begin(), text.end(), [](char c) { return static_cast<int8_t>(c) > 0; });
  if (size < 8) return is_plain_word<uint32_t>(start) && is_plain_word<uint32_t>(start + size - 4);
  for (size_t i = 0; i + 8 < size; i += 8) {
    if (!is_plain_word<uint64_t>(start + i)) return false;
  }
  return is_plain_word<uint64_t>(start + size - 8);
}

}  // namespace

bool is_modified_utf8(std::string_view text, bool allow_long_forms) {
  if (is_plain_ascii(text)) return true;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    if (lead != 0 && lead < 0x80) continue;
    if (lead < 0xc0 || lead >= 0xf0) return false;
    const bool has_three_bytes = lead >= 0xe0;
    unsigned value = lead & 0x1f;
    for (int rest = has_three_bytes ? 2 : 1; rest > 0; --rest, ++i) {
      if (i == text.size() || (text[i] & 0xc0) != 0x80) return false;
      value = value << 6 | (text[i] & 0x3f);
    }
    const bool is_shortest = has_three_bytes ? value >= 0x800 : value == 0 || value >= 0x80;
    if (!is_shortest && !allow_long_forms) return false;
  }
  return true;
}

bool is_class_name(std::string_view text, NameRules rules) {
  if (rules == NameRules::kAnything) return true;
  if (!is_name_without(text, kSeparator, rules)) return false;
  return text.back() != '/' && (text.front() != '/' || rules == NameRules::kIdentifiers);
}

bool is_field_name(std::string_view text, NameRules rules) {
  return is_name_without(text, kSeparator | kSlash, rules);
}

bool is_method_name(std::string_view text, NameRules rules) {
  return is_name_without(text, kSeparator | kSlash | kAngle, rules) || text == "<init>" || text == "<clinit>";
}

bool is_field_descriptor(std::string_view text, NameRules rules) {
  return !text.empty() && field_descriptor_length(text, rules) == text.size();
}

std::optional<MethodShape> method_shape(std::string_view text, NameRules rules) {
  if (!text.starts_with('(')) return std::nullopt;
  text.remove_prefix(1);
  unsigned slots = 0;
  while (!text.starts_with(')')) {
    const size_t length = field_descriptor_length(text, rules);
    if (length == 0) return std::nullopt;
    slots += slot_count(value_type_of(text[0]));
    text.remove_prefix(length);
  }
  text.remove_prefix(1);
  if (text != "V" && !is_field_descriptor(text, rules)) return std::nullopt;
  return MethodShape{slots, value_type_of(text[0])};
}

}  // namespace bromo::classfile
