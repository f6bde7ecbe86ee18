#include "heap/work_stack.h"

#include <algorithm>
#include <functional>

#include "heap/workers.h"

namespace bromo::gc {

void WorkStack::grow(size_t count) {
  const size_t capacity = 2 * (size() + count + kHeadroom);
  std::unique_ptr<uint64_t[]> items(new uint64_t[capacity]);
  top = std::copy(bottom, top, items.get());
  bottom = items.get();
  end_ = bottom + capacity;
  items_ = std::move(items);
}

void WorkStack::shelve() {
  const size_t count = std::min(size() / 2, shelf_.size());
  const std::lock_guard lock(shelf_mutex_);
  std::copy_n(bottom, count, shelf_.begin());
  bottom += count;
  shelved_.store(count, std::memory_order_relaxed);
}

bool WorkStack::take_offer_of(WorkStack& owner) {
  if (!owner.has_offer()) return false;
  reserve(shelf_.size());
  const std::lock_guard lock(owner.shelf_mutex_);
  const size_t count = owner.shelved_.exchange(0, std::memory_order_relaxed);
  top = std::copy_n(owner.shelf_.begin(), count, top);
  return count != 0;
}

bool WorkStacks::take_any_offer(unsigned worker) {
  for (size_t i = 0; i < stacks_.size(); ++i) {
    if (stacks_[worker].take_offer_of(stacks_[(worker + i) % stacks_.size()])) return true;
  }
  return false;
}

// A worker empties its own shelf before it goes idle, so when none is busy no work is left.
bool WorkStacks::steal(unsigned worker) {
  while (!take_any_offer(worker)) {
    leave();
    for (Backoff backoff; std::none_of(stacks_.begin(), stacks_.end(), std::mem_fn(&WorkStack::has_offer));) {
      if (busy_.load() == 0) return false;
      backoff.wait();
    }
    join();
  }
  return true;
}

}  // namespace bromo::gc
