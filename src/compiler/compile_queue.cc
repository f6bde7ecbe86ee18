#include "compiler/compile_queue.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "compiler/compilation.h"
#include "model/method.h"
#include "runtime/handle.h"
#include "runtime/threads.h"
#include "support/compiler_options.h"
#include "support/immortal.h"
#include "support/os.h"

namespace bromo::compiler {
namespace {

// Each trap teaches the compiler something, so only a fault or a restless call site gets this far.
constexpr int kMostAttempts = 400;
// Quick code is cheap, and frees its method from the interpreter, so it goes first.
constexpr uint32_t kQuickUrgency = 64;

// Of one entry point, at one budget.
struct History {
  std::optional<uint16_t> osr_bci;
  Budget budget;
  bool is_pending = false;  // Queued or being compiled.
  bool is_refused = false;
  int attempts = 0;
};

struct Task {
  Request request;
  uint32_t urgency;
};

bool is_same(const Request& a, const Request& b) {
  return a.method == b.method && a.budget == b.budget && a.osr_bci == b.osr_bci;
}

class CompileQueue {
 public:
  bool request(Thread& thread, const Request& request) {
    std::unique_lock lock(mutex_);
    History& history = history_of(request);
    if (history.is_refused) return false;
    const uint32_t urgency = request.budget == Budget::kQuick ? kQuickUrgency : 1;
    if (!history.is_pending) {
      history.is_pending = true;
      tasks_.push_back({request, urgency});
      wake_a_worker();
    } else {
      const auto task = std::find_if(tasks_.begin(), tasks_.end(),
                                     [&](const Task& other) { return is_same(other.request, request); });
      if (task != tasks_.end()) task->urgency += urgency;
    }
    lock.unlock();
    if (!compiler_options().background_compilation) {
      wait_safely(thread, finished_, [&] { return !history_of(request).is_pending; });
    }
    return true;
  }

  bool is_empty() {
    const std::lock_guard lock(mutex_);
    return tasks_.empty();
  }

  int times_compiled(const Method& method) {
    const std::lock_guard lock(mutex_);
    int total = 0;
    for (const History& history : histories_[&method]) total += history.attempts;
    return total;
  }

  void forget(std::span<Class* const> dead) {
    const std::lock_guard lock(mutex_);
    for (const Class* type : dead) {
      for (const Method& method : type->methods) histories_.erase(&method);
    }
    std::erase_if(tasks_, [&](const Task& task) { return !histories_.contains(task.request.method); });
    finished_.notify_all();
  }

  void pause_during(Thread& thread, FunctionRef<void()> action) {
    ++pauses_;
    wait_safely(thread, finished_, [&] { return busy_workers_ == 0; });
    action();
    const std::lock_guard lock(mutex_);
    --pauses_;
    queued_.notify_all();
  }

 private:
  bool has_work() const { return !tasks_.empty() && pauses_ == 0; }

  History& history_of(const Request& request) {
    std::vector<History>& histories = histories_[request.method];
    for (History& history : histories) {
      if (history.budget == request.budget && history.osr_bci == request.osr_bci) return history;
    }
    return histories.emplace_back(History{request.osr_bci, request.budget});
  }

  template <typename Predicate>
  void wait_safely(Thread& thread, std::condition_variable& event, Predicate is_done) {
    const SafeScope safe(thread);
    std::unique_lock lock(mutex_);
    event.wait(lock, is_done);
  }

  void wake_a_worker() {
    const int wanted = compiler_options().compiler_count;
    const int limit = wanted != 0 ? wanted : std::clamp(processor_count() / 2, 1, 4);
    if (workers_ < limit && std::ssize(tasks_) > 8L * workers_) {
      ++workers_;
      std::thread([this] { work(); }).detach();
    }
    queued_.notify_one();
  }

  [[noreturn]] void work() {
    pthread_setname_np(pthread_self(), "Compiler");
    Thread& thread = attach_current_thread();
    for (;;) {
      wait_safely(thread, queued_, [&] { return has_work(); });
      std::unique_lock lock(mutex_);
      if (!has_work()) continue;
      ++busy_workers_;
      const auto task = std::max_element(tasks_.begin(), tasks_.end(),
                                         [](const Task& a, const Task& b) { return a.urgency < b.urgency; });
      const Request request = task->request;
      tasks_.erase(task);
      lock.unlock();

      const HandleScope handles(thread);
      mirror_of(thread, *request.method->holder);
      const Outcome outcome = compile(thread, request);

      lock.lock();
      History& history = history_of(request);
      --busy_workers_;
      history.is_pending = false;
      history.is_refused = ++history.attempts == kMostAttempts || outcome == Outcome::kRefused;
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable finished_;
  std::vector<Task> tasks_;
  std::unordered_map<const Method*, std::vector<History>> histories_;
  int workers_ = 0;
  int busy_workers_ = 0;
  std::atomic<int> pauses_ = 0;
};

}  // namespace

bool request_compilation(Thread& thread, const Request& request) {
  return immortal<CompileQueue>().request(thread, request);
}

bool queue_is_empty() { return immortal<CompileQueue>().is_empty(); }

int times_compiled(const Method& method) { return immortal<CompileQueue>().times_compiled(method); }

void without_compiling(Thread& thread, FunctionRef<void()> action) {
  immortal<CompileQueue>().pause_during(thread, action);
}

void forget_requests(std::span<Class* const> dead) { immortal<CompileQueue>().forget(dead); }

}  // namespace bromo::compiler
