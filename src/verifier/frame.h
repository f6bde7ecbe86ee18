#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "verifier/types.h"

namespace bromo::verifier {

// The types at one point in a method. Locals past those listed are top.
struct FrameView {
  std::span<const Type> locals;
  std::span<const Type> stack;
  bool is_this_uninitialized = false;

  Type local(size_t index) const { return index < locals.size() ? locals[index] : kTop; }
};

// The frame that instructions act on. Its users check the bounds.
class Frame {
 public:
  void reset(uint16_t max_locals, uint16_t max_stack) {
    slots_.resize(std::max<size_t>(slots_.size(), max_locals + max_stack));
    stack_ = slots_.data() + max_locals;
    assign({});
  }

  void assign(const FrameView& other) {
    std::copy(other.locals.begin(), other.locals.end(), slots_.begin());
    std::copy(other.stack.begin(), other.stack.end(), stack_);
    local_count_ = other.locals.size();
    depth_ = other.stack.size();
    is_this_uninitialized_ = other.is_this_uninitialized;
  }

  FrameView view() const { return view_with_depth(depth_); }
  // Popping erases nothing, so a deeper view shows the operands that an instruction has taken.
  FrameView view_with_depth(size_t depth) const {
    return {{slots_.data(), local_count_}, {stack_, depth}, is_this_uninitialized_};
  }

  Type local(size_t index) const { return index < local_count_ ? slots_[index] : kTop; }

  // Writing to half of a long or double spoils the other half.
  void set_local(size_t index, Type type) {
    const size_t end = index + (type.is_wide() ? 2 : 1);
    while (local_count_ < end) slots_[local_count_++] = kTop;
    if (slots_[index].is_high()) slots_[index - 1] = kTop;
    if (slots_[end - 1].is_wide()) slots_[end] = kTop;
    slots_[index] = type;
    if (type.is_wide()) slots_[index + 1] = type.high();
  }

  size_t depth() const { return depth_; }
  Type peek(size_t from_top = 0) const { return stack_[depth_ - 1 - from_top]; }
  void drop(size_t count) { depth_ -= count; }
  void push_slot(Type type) { stack_[depth_++] = type; }

  void replace_everywhere(Type old_type, Type new_type) {
    std::replace(slots_.data(), slots_.data() + local_count_, old_type, new_type);
    std::replace(stack_, stack_ + depth_, old_type, new_type);
  }

  bool is_this_uninitialized() const { return is_this_uninitialized_; }
  void set_this_uninitialized(bool value) { is_this_uninitialized_ = value; }

 private:
  std::vector<Type> slots_;  // The locals, then the stack.
  Type* stack_ = nullptr;
  size_t local_count_ = 0;
  size_t depth_ = 0;
  bool is_this_uninitialized_ = false;
};

}  // namespace bromo::verifier
