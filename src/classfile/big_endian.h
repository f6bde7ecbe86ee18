#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace bromo::classfile {

inline uint16_t read_u2(const uint8_t* bytes) {
  uint16_t value;
  std::memcpy(&value, bytes, sizeof value);
  return __builtin_bswap16(value);
}

inline uint32_t read_u4(const uint8_t* bytes) {
  uint32_t value;
  std::memcpy(&value, bytes, sizeof value);
  return __builtin_bswap32(value);
}

inline int32_t read_s4(const uint8_t* bytes) { return static_cast<int32_t>(read_u4(bytes)); }
inline uint64_t read_u8(const uint8_t* bytes) { return uint64_t{read_u4(bytes)} << 32 | read_u4(bytes + 4); }

// A uint16_t as a class file stores it. Structs of these view the file's tables in place.
class U2 {
 public:
  U2() = default;
  U2(uint16_t value) : bytes_{static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)} {}
  operator uint16_t() const { return read_u2(bytes_.data()); }

 private:
  std::array<uint8_t, 2> bytes_{};
};

}  // namespace bromo::classfile
