#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

#include "support/function_ref.h"

namespace bromo::gc {

// Starts a detached thread that takes no signals. False if the system refuses.
bool start_collector_thread(const char* name, void* (*main)(void*), void* argument);

// Threads that help with a phase, started when first wanted. They live as long as the process.
class Workers {
 public:
  // Runs job(0) here, and job(1) to job(count - 1) on those helpers that wake before job(0) returns. So a
  // busy machine never holds up a pause, and a job must claim its work rather than derive it from its number.
  void run(unsigned count, FunctionRef<void(unsigned worker)> job);

 private:
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable job_posted_;
  const FunctionRef<void(unsigned)>* job_ = nullptr;
  unsigned wanted_ = 0;
  unsigned joined_ = 0;
  unsigned started_ = 0;
  std::atomic<unsigned> helping_ = 0;
};

// Hands out the numbers below a count, each once and in order.
class TaskCounter {
 public:
  explicit TaskCounter(size_t count) : count_(count) {}

  std::optional<size_t> claim() {
    const size_t task = next_.fetch_add(1, std::memory_order_relaxed);
    return task < count_ ? std::optional(task) : std::nullopt;
  }

 private:
  size_t count_;
  std::atomic<size_t> next_ = 0;
};

// Waits for another worker: spins at first, then leaves the processor to it.
class Backoff {
 public:
  void wait();

 private:
  unsigned rounds_ = 0;
};

}  // namespace bromo::gc
