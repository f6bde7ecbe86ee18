#include "heap/prefault.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "heap/workers.h"
#include "support/immortal.h"
#include "support/os.h"

namespace bromo::gc {
namespace {

class Prefaulter {
 public:
  Prefaulter() {
    const auto main = [](void* self) -> void* { static_cast<Prefaulter*>(self)->serve(); };
    running_ = processor_count() > 1 && start_collector_thread("GC Prefault", main, this);
  }

  void add(WordRange range) {
    if (!running_) return;
    {
      const std::lock_guard lock(mutex_);
      ranges_.push_back(range);
    }
    added_.notify_one();
  }

 private:
  [[noreturn]] void serve() {
    while (true) {
      std::unique_lock lock(mutex_);
      added_.wait(lock, [this] { return !ranges_.empty(); });
      const WordRange range = ranges_.front();
      ranges_.pop_front();
      lock.unlock();
      touch_pages(range);
    }
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<WordRange> ranges_;
  bool running_ = false;
};

}  // namespace

void prefault(WordRange range) { immortal<Prefaulter>().add(range); }

}  // namespace bromo::gc
