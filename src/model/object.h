#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "model/class.h"
#include "model/ref.h"

namespace bromo {

// The 8-byte header. Running threads change its two halves with separate 32-bit atomic operations.
namespace header {
inline constexpr uint32_t kSize = 8;
inline constexpr uint32_t kLocked = 1U << 0;
inline constexpr uint32_t kParked = 1U << 1;
inline constexpr unsigned kAgeShift = 2;
inline constexpr uint32_t kAgeMask = 15U << kAgeShift;
inline constexpr uint32_t kClassMask = 0x0fffffc0;
inline constexpr uint32_t kSelfForwarded = 1U << 28;
inline constexpr uint32_t kCollectorBits = 7U << 29;  // Clear whenever Java runs.
inline constexpr uint32_t kHashOffset = 4;
inline constexpr uint32_t kHashMask = 0x7fffffff;
}  // namespace header

inline constexpr uint32_t kArrayLengthOffset = 8;
inline constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

constexpr uint32_t array_base_offset(unsigned element_shift) { return element_shift == 3 ? 16 : 12; }
constexpr size_t array_size(unsigned element_shift, size_t length) {
  return align_up(array_base_offset(element_shift) + (length << element_shift), kObjectAlignment);
}

// Raw storage. Outside the collectors it is for primitives only: references go through heap/access.h.
template <typename T>
T& raw_field(Ref object, size_t offset) {
  return *reinterpret_cast<T*>(object.address() + offset);
}

inline std::atomic<uint32_t>& lock_word(Ref object) { return raw_field<std::atomic<uint32_t>>(object, 0); }
inline std::atomic<uint32_t>& hash_word(Ref object) {
  return raw_field<std::atomic<uint32_t>>(object, header::kHashOffset);
}

inline Class& class_of(Ref object) {
  return class_at(ClassId{lock_word(object).load(std::memory_order_relaxed) & header::kClassMask});
}
inline bool is_instance_of(Ref object, const Class& type) {
  return object && class_of(object).is_subtype_of(type);
}

inline int32_t array_length(Ref array) { return raw_field<int32_t>(array, kArrayLengthOffset); }

template <typename T>
std::span<T> array_elements(Ref array) {
  return {&raw_field<T>(array, array_base_offset(std::countr_zero(sizeof(T)))),
          static_cast<size_t>(array_length(array))};
}

// Where a mirror keeps the hidden fields that describe its own shape. The class's static references follow
// the fields of java.lang.Class, at that class's instance_size, and its static primitives follow them.
namespace mirror_layout {
inline constexpr uint32_t kClassOffset = 8;              // A ClassId: the class that it stands for.
inline constexpr uint32_t kSizeOffset = 12;              // uint32_t, in bytes.
inline constexpr uint32_t kStaticReferencesOffset = 16;  // uint32_t, a count.
inline constexpr uint32_t kEnd = 20;
}  // namespace mirror_layout

inline Class& mirrored_class(Ref mirror) {
  return class_at(raw_field<ClassId>(mirror, mirror_layout::kClassOffset));
}

// `type` is passed in because a collector may have overwritten the header.
inline size_t object_size(Ref object, const Class& type) {
  if (type.is_array()) return array_size(type.element_shift, static_cast<size_t>(array_length(object)));
  if (type.kind == ObjectKind::kMirror) return raw_field<uint32_t>(object, mirror_layout::kSizeOffset);
  return type.instance_size;
}

}  // namespace bromo
