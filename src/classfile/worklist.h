#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace bromo::classfile {

// Small numbers that wait for a visit, each at most once at a time. The lowest goes first.
class Worklist {
 public:
  bool empty() const { return queue_.empty(); }
  void add(uint32_t item) {
    if (item >= is_waiting_.size()) is_waiting_.resize(item + 1);
    if (!is_waiting_[item]) queue_.push(item);
    is_waiting_[item] = true;
  }
  uint32_t take() {
    const uint32_t item = queue_.top();
    queue_.pop();
    is_waiting_[item] = false;
    return item;
  }

 private:
  std::vector<bool> is_waiting_;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> queue_;
};

}  // namespace bromo::classfile
