#pragma once

// Positions in the heap, and the pages behind them.

#include <cstddef>
#include <cstdint>

#include "model/ref.h"

namespace bromo::gc {

// A count of 8-byte words. As a position it counts from the base, so an object's position is its Ref.
using Word = uint64_t;

constexpr Word words_in(size_t bytes) { return bytes >> kRefShift; }
constexpr size_t bytes_in(Word words) { return words << kRefShift; }
constexpr Ref ref_at(Word position) { return Ref(static_cast<uint32_t>(position)); }
inline std::byte* address_at(Word position) { return address_base + bytes_in(position); }

inline constexpr size_t kImmortalCapacity = 64 * kMiB;
inline constexpr Word kImmortalStart = words_in(kNullGuardSize);
// Where the objects that collectors manage begin.
inline constexpr Word kHeapStart = kImmortalStart + words_in(kImmortalCapacity);
inline constexpr size_t kHugePageSize = 2 * kMiB;

struct WordRange {
  Word begin = 0;
  Word end = 0;

  constexpr Word size() const { return end - begin; }
  constexpr bool empty() const { return begin == end; }
  constexpr bool contains(Word position) const { return position - begin < size(); }
  constexpr bool contains(Ref object) const { return contains(Word{object.bits()}); }
};

// Makes reserved heap addresses usable. They take memory only once touched.
void open_pages(WordRange range);
// Gives whole pages back to the system. They read as zero afterwards.
void release_pages(WordRange range);
void touch_pages(WordRange range);

void* map_table(size_t bytes);
void unmap_table(void* table, size_t bytes);

// A zeroed array beside the heap, which takes memory only where it is touched.
template <typename T>
class SideTable {
 public:
  explicit SideTable(size_t length)
      : entries_(static_cast<T*>(map_table(length * sizeof(T)))), length_(length) {}
  SideTable(const SideTable&) = delete;
  SideTable& operator=(const SideTable&) = delete;
  ~SideTable() { unmap_table(entries_, length_ * sizeof(T)); }

  T& operator[](size_t index) const { return entries_[index]; }

 private:
  T* entries_;
  size_t length_;
};

}  // namespace bromo::gc
