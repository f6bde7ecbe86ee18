#include "runtime/faults.h"

#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>

#include "model/code_heap.h"
#include "model/compiled_code.h"
#include "runtime/crash_report.h"
#include "runtime/services.h"
#include "support/format.h"

namespace bromo {
namespace {

constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

std::array<struct sigaction, NSIG> earlier_actions;
thread_local sigjmp_buf* mapped_access_guard = nullptr;

// Where generated code wants to go on after this fault, or null if it did not expect one.
const uint8_t* recovery_point(int signal, const uint8_t* pc, const std::byte* address) {
  const CodeBlob* const code = find_code(pc);
  const bool touched_null = signal == SIGSEGV && address >= address_base && address < heap_start();
  if (code == nullptr || !(touched_null || signal == SIGBUS)) return nullptr;
  // Compiled code leaves for the interpreter, which repeats a mapped access under guard_mapped_access().
  if (code->kind == CodeKind::kCompiled) return code->compiled->null_check_target(pc);
  return touched_null && code->kind == CodeKind::kInterpreter ? generated_code.interpreter_null_fault
                                                              : nullptr;
}

// A program that embeds the VM may have handlers of its own.
bool pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = earlier_actions[signal];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  return true;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* pc = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  if (const uint8_t* const target =
          recovery_point(signal, pc, static_cast<const std::byte*>(info->si_addr))) {
    registers[REG_RIP] = reinterpret_cast<greg_t>(target);
    return;
  }
  if (signal == SIGBUS && mapped_access_guard != nullptr) siglongjmp(*mapped_access_guard, 1);
  if (pass_on(signal, info, context)) return;
  report_fault(fmt::format("SIG{} at address {}", sigabbrev_np(signal), info->si_addr),
               *static_cast<ucontext_t*>(context));
}

}  // namespace

void install_fault_handlers() {
  set_fatal_reporter(report_internal_error);
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
  for (const int signal : kFaultSignals) sigaction(signal, &action, &earlier_actions[signal]);

  // Writes report these two as errors. A handler, unlike SIG_IGN, is not inherited by child processes.
  action.sa_sigaction = [](int, siginfo_t*, void*) {};
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

bool guard_mapped_access(FunctionRef<void()> access) {
  sigjmp_buf guard;
  if (sigsetjmp(guard, 0) != 0) {
    mapped_access_guard = nullptr;
    return false;
  }
  mapped_access_guard = &guard;
  access();
  mapped_access_guard = nullptr;
  return true;
}

}  // namespace bromo
