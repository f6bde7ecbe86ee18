#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

namespace bromo::gc {

// One worker's pending items. Pushing and popping are private and cost no fence. Now and then the owner moves
// its oldest items, which tend to lead to the most work, to a shelf from which others steal.
class alignas(64) WorkStack {
 public:
  // A trace handles this many items between looks at its stack, each of which may push 64 unchecked.
  static constexpr size_t kBatch = 64;
  static constexpr size_t kHeadroom = (kBatch + 1) * 66;

  bool empty() const { return top == bottom; }
  size_t size() const { return static_cast<size_t>(top - bottom); }

  // Makes room for `count` items beyond the headroom. May move the stack.
  void reserve(size_t count = 0) {
    if (static_cast<size_t>(end_ - top) < kHeadroom + count) grow(count);
  }
  void push(uint64_t item) {
    reserve(1);
    *top++ = item;
  }

  void offer() {
    if (size() > 1 && shelved_.load(std::memory_order_relaxed) == 0) shelve();
  }
  bool has_offer() const { return shelved_.load(std::memory_order_relaxed) != 0; }
  bool take_offer_of(WorkStack& owner);

  // Open, so that a trace's inner loop can keep them in registers.
  uint64_t* top = nullptr;
  uint64_t* bottom = nullptr;

 private:
  void grow(size_t count);
  void shelve();

  uint64_t* end_ = nullptr;
  std::unique_ptr<uint64_t[]> items_;

  alignas(64) std::atomic<size_t> shelved_ = 0;
  std::mutex shelf_mutex_;
  std::array<uint64_t, 256> shelf_;
};

// The stacks of all workers in a trace, and the agreement that the trace is over.
class WorkStacks {
 public:
  explicit WorkStacks(unsigned count) : storage_(new WorkStack[count]), stacks_(storage_.get(), count) {}

  WorkStack& operator[](unsigned worker) { return stacks_[worker]; }

  // A worker joins before it claims any work.
  void join() { busy_.fetch_add(1); }
  // Refills the worker's empty stack. False, and the worker has left, once nobody has any work.
  bool steal(unsigned worker);
  // Leaves with work undone. Somebody must resume it later.
  void leave() { busy_.fetch_sub(1); }

 private:
  bool take_any_offer(unsigned worker);

  std::unique_ptr<WorkStack[]> storage_;
  std::span<WorkStack> stacks_;
  alignas(64) std::atomic<unsigned> busy_ = 0;
};

}  // namespace bromo::gc
