#include "heap/workers.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "support/bits.h"

namespace bromo::gc {

bool start_collector_thread(const char* name, void* (*main)(void*), void* argument) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kMiB);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, main, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (started) pthread_setname_np(thread, name);
  return started;
}

void Workers::run(unsigned count, FunctionRef<void(unsigned)> job) {
  if (count <= 1) return job(0);
  const auto main = [](void* self) -> void* { static_cast<Workers*>(self)->serve(); };
  while (started_ + 1 < count && start_collector_thread("GC Thread", main, this)) ++started_;
  {
    const std::lock_guard lock(mutex_);
    job_ = &job;
    wanted_ = count - 1;
    joined_ = 0;
  }
  job_posted_.notify_all();
  job(0);
  {
    const std::lock_guard lock(mutex_);
    wanted_ = 0;
  }
  for (Backoff backoff; helping_.load(std::memory_order_acquire) != 0;) backoff.wait();
}

void Workers::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    job_posted_.wait(lock, [this] { return joined_ < wanted_; });
    const unsigned worker = ++joined_;
    const FunctionRef<void(unsigned)> job = *job_;
    helping_.fetch_add(1, std::memory_order_relaxed);
    lock.unlock();
    job(worker);
    helping_.fetch_sub(1, std::memory_order_release);
  }
}

void Backoff::wait() {
  constexpr unsigned kSpins = 256;
  constexpr unsigned kYields = 32;
  constexpr unsigned kSleepMicros = 50;
  if (++rounds_ < kSpins) {
    __builtin_ia32_pause();
  } else if (rounds_ < kSpins + kYields) {
    sched_yield();
  } else {
    usleep(kSleepMicros);
  }
}

}  // namespace bromo::gc
