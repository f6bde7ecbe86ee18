#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "classfile/big_endian.h"

namespace bromo::classfile {

// A cursor over big-endian data. The caller asks has() before it reads.
class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  const uint8_t* position() const { return next_; }
  size_t remaining() const { return end_ - next_; }
  bool has(size_t count) const { return count <= remaining(); }

  const uint8_t* skip(size_t count) { return (next_ += count) - count; }
  uint8_t u1() { return *skip(1); }
  uint16_t u2() { return read_u2(skip(2)); }
  uint32_t u4() { return read_u4(skip(4)); }

  template <typename T>
  std::span<const T> entries(size_t count) {
    static_assert(alignof(T) == 1);
    return {reinterpret_cast<const T*>(skip(count * sizeof(T))), count};
  }

 private:
  const uint8_t* next_;
  const uint8_t* end_;
};

}  // namespace bromo::classfile
