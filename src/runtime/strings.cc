#include "runtime/strings.h"

#include <algorithm>
#include <vector>

#include "runtime/allocation.h"
#include "runtime/fields.h"

namespace bromo {
namespace {

using library::fields;

constexpr int8_t kLatin1 = 0;
constexpr int8_t kUtf16 = 1;

std::span<const uint8_t> value_bytes(Ref string) {
  return array_elements<uint8_t>(get(string, fields.string_value));
}

Result<Handle> make_string(Thread& thread, std::span<const uint8_t> bytes, int8_t coder) {
  HandleScope scope(thread);
  const Handle value = TRY(new_byte_array(thread, bytes));
  const Handle string = TRY(new_instance(thread, *library::classes.string));
  set(*string, fields.string_value, *value);
  set(*string, fields.string_coder, coder);
  return scope.escape(*string);
}

// The length of the sequence that `bytes` starts with; 1 if it is malformed.
size_t sequence_length(std::span<const uint8_t> bytes) {
  const auto length = static_cast<size_t>(std::countl_one(bytes[0]));
  if (length < 2 || length > 4 || length > bytes.size()) return 1;
  const bool whole =
      std::all_of(&bytes[1], bytes.data() + length, [](uint8_t byte) { return (byte & 0xc0) == 0x80; });
  return whole ? length : 1;
}

std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

void encode(uint16_t unit, std::string& text) {
  if (unit != 0 && unit < 0x80) {
    text += static_cast<char>(unit);
    return;
  }
  if (unit < 0x800) {
    text += static_cast<char>(0xc0 | unit >> 6);
  } else {
    text += static_cast<char>(0xe0 | unit >> 12);
    text += static_cast<char>(0x80 | (unit >> 6 & 0x3f));
  }
  text += static_cast<char>(0x80 | (unit & 0x3f));
}

// Whether it reads the same in Latin-1 and in modified UTF-8.
bool is_plain_ascii(std::span<const uint8_t> bytes) {
  uint8_t seen = 0;
  for (const uint8_t byte : bytes) seen |= byte | static_cast<uint8_t>(byte - 1);
  return seen < 0x80;
}

}  // namespace

std::vector<uint16_t> text_units(std::string_view text) {
  std::span bytes = as_bytes(text);
  std::vector<uint16_t> units;
  units.reserve(bytes.size());
  while (!bytes.empty()) {
    const size_t length = sequence_length(bytes);
    uint32_t point = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; ++i) point = point << 6 | (bytes[i] & 0x3fU);
    if (point > 0xffff) {
      units.push_back(static_cast<uint16_t>(0xd800 | ((point - 0x10000) >> 10 & 0x3ff)));
      point = 0xdc00 | (point & 0x3ff);
    }
    units.push_back(static_cast<uint16_t>(point));
    bytes = bytes.subspan(length);
  }
  return units;
}

Result<Handle> new_string(Thread& thread, std::string_view text) {
  const std::span bytes = as_bytes(text);
  return is_plain_ascii(bytes) ? make_string(thread, bytes, kLatin1) : new_string(thread, text_units(text));
}

Result<Handle> new_string(Thread& thread, std::span<const uint16_t> units) {
  if (std::all_of(units.begin(), units.end(), [](uint16_t unit) { return unit <= 0xff; })) {
    return make_string(thread, std::vector<uint8_t>(units.begin(), units.end()), kLatin1);
  }
  return make_string(thread, {reinterpret_cast<const uint8_t*>(units.data()), units.size_bytes()}, kUtf16);
}

int32_t string_length(Ref string) {
  return static_cast<int32_t>(value_bytes(string).size() >> get(string, fields.string_coder));
}

void copy_string_units(Ref string, int32_t start, std::span<uint16_t> units) {
  const uint8_t* const bytes = value_bytes(string).data();
  if (get(string, fields.string_coder) == kLatin1) {
    std::copy_n(bytes + start, units.size(), units.begin());
  } else {
    std::copy_n(reinterpret_cast<const uint16_t*>(bytes) + start, units.size(), units.begin());
  }
}

std::string string_text(Ref string) { return string_text(string, 0, string_length(string)); }

std::string string_text(Ref string, int32_t start, int32_t count) {
  if (get(string, fields.string_coder) == kLatin1) {
    const std::span<const uint8_t> bytes = value_bytes(string).subspan(start, count);
    if (is_plain_ascii(bytes)) return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  std::vector<uint16_t> units(count);
  copy_string_units(string, start, units);
  std::string text;
  for (const uint16_t unit : units) encode(unit, text);
  return text;
}

}  // namespace bromo
