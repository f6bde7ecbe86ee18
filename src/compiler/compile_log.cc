#include "compiler/compile_log.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/method_body.h"
#include "support/compiler_options.h"
#include "support/format.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::compiler {
namespace {

// HotSpot's numbers for the tiers that do the same jobs.
int level_of(const Request& request) { return request.budget == Budget::kQuick ? 3 : 4; }

void print_line(const InstalledCode& code, std::string_view remark) {
  if (!compiler_options().print_compilation) return;
  const Request& request = code.request;
  const classfile::Code& bytecode = request.method->body().code;
  write_text(STDOUT_FILENO, fmt::format("{:8} {:4} {}{}{}     {}       {}{} ({} bytes){}\n",
                                        uptime_nanos() / 1'000'000, code.number, request.osr_bci ? '%' : ' ',
                                        request.method->flags.is_synchronized() ? 's' : ' ',
                                        bytecode.handlers.empty() ? ' ' : '!', level_of(request),
                                        short_name(*request.method),
                                        request.osr_bci ? fmt::format(" @ {}", *request.osr_bci) : "",
                                        bytecode.bytecode.size(), remark));
}

int create_file(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (file < 0) warn(fmt::format("cannot write {}: {}", path, OsError{errno}.text()));
  return file;
}

void add_to_perf_map(const InstalledCode& code) {
  static const int file = create_file(fmt::format("/tmp/perf-{}.map", getpid()));
  write_text(file, fmt::format("{:x} {:x} {} [{} #{}]\n", reinterpret_cast<uintptr_t>(code.blob->begin()),
                               code.blob->size, short_name(*code.request.method),
                               code.request.budget == Budget::kQuick ? "quick" : "full", code.number));
}

void dump_code(const InstalledCode& code) {
  const int file = create_file(fmt::format("{}/{}.bin", compiler_options().dump_code_to, code.number));
  if (file < 0) return;
  write_text(file, {reinterpret_cast<const char*>(code.blob->begin()), code.blob->size});
  close(file);
}

}  // namespace

std::string short_name(const Method& method) {
  return fmt::format("{}::{}", method.holder->external_name(), method.name());
}

void log_installation(const InstalledCode& code) {
  print_line(code, "");
  if (compiler_options().dump_perf_map) add_to_perf_map(code);
  if (!compiler_options().dump_code_to.empty()) dump_code(code);
}

void log_retirement(const InstalledCode& code, std::string_view why) {
  if (compiler_options().print_compilation) print_line(code, fmt::format("   made not entrant: {}", why));
}

void log_bailout(const InstalledCode& code, std::string_view why) {
  print_line(code, fmt::format("   COMPILE SKIPPED: {}", why));
}

}  // namespace bromo::compiler
