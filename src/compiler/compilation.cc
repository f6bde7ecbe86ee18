#include "compiler/compilation.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>
#include <utility>

#include "compiler/backend/backend.h"
#include "compiler/code_cache.h"
#include "compiler/compile_log.h"
#include "model/method_body.h"
#include "runtime/handle.h"
#include "support/compiler_options.h"
#include "support/log.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo::compiler {
namespace {

std::atomic<int> last_number = 0;

bool is_selected(const InstalledCode& code) {
  const CompilerOptions& options = compiler_options();
  if (code.number < options.compile_first || code.number >= options.compile_stop) return false;
  if (options.compile_only.empty()) return true;
  const std::string name = short_name(*code.request.method);
  for (std::string_view rest = options.compile_only; !rest.empty();) {
    if (name.find(take_until(rest, ',')) != std::string::npos) return true;
  }
  return false;
}

void add_source(InstalledCode& code, const Class& type) {
  if (std::find(code.sources.begin(), code.sources.end(), &type) == code.sources.end())
    code.sources.push_back(&type);
}

void record_dependencies(const VmView& vm, Graph& graph, InstalledCode& code) {
  code.roots.add_constants_of(graph);
  for (Assumption assumption : vm.assumptions()) {
    if (assumption.kind == Assumption::Kind::kInlined) add_source(code, *assumption.method->holder);
    if (!assumption.can_break()) continue;
    if (assumption.object != nullptr) assumption.object = code.roots.keep(*assumption.object);
    if (assumption.value != nullptr) assumption.value = code.roots.keep(*assumption.value);
    code.assumptions.push_back(assumption);
  }
  code.weak_roots = code.roots.slots();
  for (const Class* type : vm.unloadable_classes()) code.weak_roots.push_back(type->mirror);
  const Class& holder = *code.request.method->holder;
  add_source(code, holder);
  if (holder.unloadable) code.weak_roots.push_back(holder.mirror);
}

Result<void, Bailout> translate(Thread& thread, InstalledCode& code) {
  const int64_t start = monotonic_nanos();
  VmView vm(thread);
  Graph graph;
  TRY(build_optimized_graph(code.request, vm, graph));
  record_dependencies(vm, graph, code);

  const SafeScope collections_may_run(thread);
  const int64_t middle = monotonic_nanos();
  TRY(generate_code(code.request, graph, code));
  code.for_each_table([](auto& table) { table.shrink_to_fit(); });
  BROMO_LOG(kDebug, LogTag::kJitCompilation, "{} {} {}: {} nodes in {} us, {} bytes in {} us", code.number,
            code.request.budget == Budget::kQuick ? "quick" : "full", short_name(*code.request.method),
            graph.node_count(), (middle - start) / 1000, code.bytes.size(),
            (monotonic_nanos() - middle) / 1000);
  return {};
}

}  // namespace

Outcome compile(Thread& thread, const Request& request) {
  const HandleScope handles(thread);
  auto code = std::make_unique<InstalledCode>();
  code->request = request;
  code->number = ++last_number;
  if (!is_selected(*code)) return Outcome::kRefused;
  if (auto translated = translate(thread, *code); !translated.ok()) {
    log_bailout(*code, translated.error().reason);
    return Outcome::kRefused;
  }

  sweep_if_worthwhile();
  auto installed = install(std::move(code));
  if (installed.ok()) return Outcome::kInstalled;
  if (installed.error() == InstallFailure::kAssumptionBroken) return Outcome::kTryLater;
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set()) {
    warn("the code cache is full, so some methods stay interpreted; -XX:ReservedCodeCacheSize sets its size");
  }
  return Outcome::kRefused;
}

}  // namespace bromo::compiler
