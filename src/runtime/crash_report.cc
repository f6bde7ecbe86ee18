#include "runtime/crash_report.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "model/method_body.h"
#include "runtime/stack_walk.h"
#include "support/format.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

constexpr int kMostFrames = 40;

// Each line is written as soon as it is known, since the next may crash again.
class Report {
 public:
  explicit Report(std::string_view what) {
    static std::atomic<pid_t> reporter = 0;
    if (pid_t first = 0; !reporter.compare_exchange_strong(first, gettid())) {
      if (first == gettid()) std::abort();
      for (;;) pause();
    }
    std::string path(vm_options().error_file);
    if (const size_t at = path.find("%p"); at != std::string::npos)
      path.replace(at, 2, std::to_string(getpid()));
    file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    line(fmt::format("# A fatal error has been detected by Bromo " BROMO_VERSION ": {}", what));
    if (file_ >= 0) line(fmt::format("# This report is saved as {}", path));
  }

  void line(const std::string& text) const {
    write_text(STDERR_FILENO, text + '\n');
    if (file_ >= 0) write_text(file_, text + '\n');
  }

 private:
  int file_ = -1;
};

std::string describe_code(const void* pc) {
  if (const CodeBlob* const code = find_code(pc)) {
    return fmt::format("{} [{}+{:#x}]", pc, code->name != nullptr ? code->name : "generated code",
                       static_cast<const uint8_t*>(pc) - code->begin());
  }
  Dl_info info{};
  if (dladdr(pc, &info) == 0) return fmt::format("{}", pc);
  return fmt::format("{} [{}+{:#x}] {}", pc, info.dli_fname,
                     static_cast<const char*>(pc) - static_cast<const char*>(info.dli_fbase),
                     info.dli_sname != nullptr ? info.dli_sname : "");
}

void write_registers(const Report& report, const ucontext_t& context) {
  constexpr std::array kNames{"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                              "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  std::string text;
  for (size_t i = 0; i < kNames.size(); ++i) {
    text += fmt::format("{}{:>5}={:016x}", i % 4 == 0 ? "\n" : "", kNames[i],
                        static_cast<uint64_t>(context.uc_mcontext.gregs[i]));
  }
  report.line("Registers:" + text);
}

void write_native_frames(const Report& report) {
  std::array<void*, kMostFrames> frames{};
  const int count = backtrace(frames.data(), kMostFrames);
  report.line("Native frames:");
  for (int i = 0; i < count; ++i) report.line("  " + describe_code(frames[i]));
}

void write_java_frames(const Report& report) {
  Thread* const thread = Thread::current();
  if (thread == nullptr) return;
  report.line("Java frames:");
  int count = 0;
  for_each_activation(*thread, [&](const Activation& activation) {
    report.line(fmt::format(
        "  {} {}.{}{} bci {} line {}", activation.frame.code->kind == CodeKind::kCompiled ? 'J' : 'j',
        activation.method->holder->external_name(), activation.method->name(),
        activation.method->descriptor(), activation.bci, activation.body->line_at(activation.bci)));
    return ++count < kMostFrames;
  });
}

// Generated code keeps no anchor while it runs. Points one at the frame that faulted, or at its caller.
void anchor_at_fault(Thread& thread, const CodeBlob& code, const uint8_t* pc, std::byte* sp) {
  if (code.kind == CodeKind::kStub) {
    thread.last_java_sp = sp + sizeof(pc);
  } else if (const Frame frame{sp, &code}; code.kind == CodeKind::kCompiled) {
    thread.last_java_sp = frame.caller_sp();
  } else {
    frame.pc() = pc;
    thread.last_java_sp = sp;
  }
}

}  // namespace

void report_fault(std::string_view what, const ucontext_t& context) {
  const Report report(what);
  const auto* pc = reinterpret_cast<const uint8_t*>(context.uc_mcontext.gregs[REG_RIP]);
  report.line("# Problematic frame: " + describe_code(pc));
  write_registers(report, context);
  if (const CodeBlob* const code = find_code(pc); code != nullptr && Thread::current() != nullptr) {
    anchor_at_fault(*Thread::current(), *code, pc,
                    reinterpret_cast<std::byte*>(context.uc_mcontext.gregs[REG_RSP]));
  } else {
    write_native_frames(report);
  }
  write_java_frames(report);
  std::abort();
}

void report_internal_error(std::string_view what) {
  const Report report(what);
  write_native_frames(report);
  write_java_frames(report);
  std::abort();
}

}  // namespace bromo
