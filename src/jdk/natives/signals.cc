// Signals for Java: a handler only counts the signal, and the dispatcher thread does the rest.

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <string_view>

#include "jdk/entry.h"
#include "jdk/management/thread_dump.h"
#include "jdk/natives/install.h"
#include "loading/loader.h"
#include "runtime/exceptions.h"
#include "runtime/java_calls.h"
#include "runtime/threads.h"
#include "support/log.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using SignalHandler = void (*)(int);

// How jdk.internal.misc.Signal names its own handlers, and a refusal. 0 and 1 are SIG_DFL and SIG_IGN.
constexpr jlong kJavaHandler = 2;
constexpr jlong kRefused = -1;

constinit std::array<std::atomic<uint32_t>, NSIG> undelivered{};

sem_t& arrivals() {
  static sem_t semaphore;
  [[maybe_unused]] static const int initialized = sem_init(&semaphore, 0, 0);
  return semaphore;
}

void count_signal(int signal) {
  const int saved_errno = errno;
  ++undelivered[static_cast<size_t>(signal)];
  sem_post(&arrivals());
  errno = saved_errno;
}

// Returns the previous handler, or SIG_ERR.
SignalHandler install(int signal, SignalHandler handler) {
  arrivals();  // A handler must not be the first to ask.
  struct sigaction action {};
  struct sigaction previous {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  return sigaction(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

SignalHandler installed_handler(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

bool is_shutdown_signal(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

Result<void> deliver(Thread& thread, int signal) {
  if (signal == SIGQUIT) {
    write_text(STDOUT_FILENO, management::dump_threads(thread));
    return {};
  }
  Class* type = TRY(load_class(thread, boot_loader(), "jdk/internal/misc/Signal"));
  TRY(call_static(thread, *type, "dispatch", "(I)V", {signal}));
  return {};
}

void dispatch_signals(Thread& thread) {
  // The process may have inherited a mask that blocks them, and one thread that takes them is enough.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, signal);
  if (!vm_options().reduce_signal_usage) pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);

  for (;;) {
    {
      const SafeScope safe(thread);
      sem_wait(&arrivals());
    }
    for (size_t signal = 1; signal < undelivered.size(); ++signal) {
      for (uint32_t count = undelivered[signal].exchange(0); count > 0; --count) {
        const HandleScope scope(thread);
        if (deliver(thread, static_cast<int>(signal)).ok()) continue;
        warn(fmt::format("signal {} was not handled: {}", signal,
                         describe_exception(*take_exception(thread))));
      }
    }
  }
}

}  // namespace

Result<void> start_signal_dispatcher(Thread& thread) {
  if (!vm_options().reduce_signal_usage) install(SIGQUIT, count_signal);
  return start_service_thread(thread, "Signal Dispatcher", dispatch_signals);
}

JVM_EXPORT jint JVM_FindSignal(const char* name) {
  // In the order of their numbers, from 1.
  static constexpr std::array<std::string_view, 31> kNames = {
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};
  const std::string_view wanted = name;
  if (wanted == "IOT") return SIGIOT;
  if (wanted == "CLD") return SIGCLD;
  if (wanted == "POLL") return SIGPOLL;
  const auto* found = std::find(kNames.begin(), kNames.end(), wanted);
  return found != kNames.end() ? static_cast<jint>(found - kNames.begin()) + 1 : -1;
}

JVM_EXPORT jlong JVM_RegisterSignal(jint signal, jlong handler) {
  if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGQUIT) {
    return kRefused;
  }
  if (is_shutdown_signal(signal)) {
    if (vm_options().reduce_signal_usage) return kRefused;
    // As under nohup: whoever started us wants it ignored.
    if (installed_handler(signal) == SIG_IGN) return reinterpret_cast<jlong>(SIG_IGN);
  }
  const SignalHandler previous =
      install(signal, handler == kJavaHandler ? count_signal : reinterpret_cast<SignalHandler>(handler));
  if (previous == SIG_ERR) return kRefused;
  return previous == count_signal ? kJavaHandler : reinterpret_cast<jlong>(previous);
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (vm_options().reduce_signal_usage && (is_shutdown_signal(signal) || signal == SIGQUIT)) return JNI_FALSE;
  if (is_shutdown_signal(signal) && installed_handler(signal) == SIG_IGN) return JNI_FALSE;
  return raise(signal) == 0;
}

}  // namespace bromo
