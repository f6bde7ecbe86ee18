#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bromo::classfile {

// A set of locals or of stack slots. The first 64 need no allocation.
class SlotSet {
 public:
  bool contains(uint32_t slot) const { return (word(slot / 64) >> slot % 64 & 1) != 0; }
  void add(uint32_t slot) { writable_word(slot / 64) |= uint64_t{1} << slot % 64; }
  void remove(uint32_t slot) {
    if (contains(slot)) writable_word(slot / 64) ^= uint64_t{1} << slot % 64;
  }
  void set(uint32_t slot, bool is_member) { is_member ? add(slot) : remove(slot); }

  // Each says whether the set changed.
  bool add_all(const SlotSet& other) {
    uint64_t gained = 0;
    for (size_t i = other.rest_.size() + 1; i-- > 0;) {
      gained |= other.word(i) & ~word(i);
      writable_word(i) |= other.word(i);
    }
    return gained != 0;
  }
  bool retain_all(const SlotSet& other) {
    uint64_t lost = 0;
    for (size_t i = 0; i <= rest_.size(); ++i) {
      lost |= word(i) & ~other.word(i);
      writable_word(i) &= other.word(i);
    }
    return lost != 0;
  }

  // In ascending order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i <= rest_.size(); ++i) {
      for (uint64_t bits = word(i); bits != 0; bits &= bits - 1) {
        visit(static_cast<uint32_t>(64 * i + std::countr_zero(bits)));
      }
    }
  }

 private:
  uint64_t word(size_t i) const {
    if (i == 0) return first_;
    return i <= rest_.size() ? rest_[i - 1] : 0;
  }
  uint64_t& writable_word(size_t i) {
    if (i == 0) return first_;
    if (i > rest_.size()) rest_.resize(i);
    return rest_[i - 1];
  }

  uint64_t first_ = 0;
  std::vector<uint64_t> rest_;
};

}  // namespace bromo::classfile
