#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace bromo {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;
inline constexpr size_t kPageSize = 4 * kKiB;

// `alignment` is a power of two.
template <typename T>
constexpr T align_down(T value, std::type_identity_t<T> alignment) {
  return value & ~(alignment - 1);
}

template <typename T>
constexpr T align_up(T value, std::type_identity_t<T> alignment) {
  return align_down<T>(value + alignment - 1, alignment);
}

}  // namespace bromo
