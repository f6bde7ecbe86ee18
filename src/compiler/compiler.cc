// When to compile what.
//
// A warm method gets quick code, which profiles it, and a hot one gets full code. A trap sends it back to the
// interpreter, and so through quick code again, which learns about the new path. A busy loop first has its
// whole method compiled, which is enough if the method is soon called again. It gets an OSR entry only if it
// is still running once that code is there.

#include "compiler/compiler.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "compiler/backend/backend.h"
#include "compiler/backend/compiler_entries.h"
#include "compiler/code_cache.h"
#include "compiler/compile_queue.h"
#include "compiler/stubs.h"
#include "heap/heap.h"
#include "interpreter/interpreter.h"
#include "loading/loader.h"
#include "loading/observer.h"
#include "model/method_body.h"
#include "model/profile.h"
#include "runtime/safepoint.h"
#include "runtime/stack_walk.h"
#include "support/compiler_options.h"
#include "support/log.h"
#include "support/os.h"

namespace bromo::compiler {
namespace {

// While it waits in the queue, a method asks again this many times as often, and so shows how hot it is.
constexpr int kReminderRate = 4;
constexpr int64_t kShortRunNanos = 1'000'000'000;

Budget first_budget() { return compiler_options().tiered_compilation ? Budget::kQuick : Budget::kFull; }
// Scripts pass levels 1 and 2 to save start-up time, and would not want code that profiles for ever.
bool may_use_full_budget() { return compiler_options().tiered_stop_at_level != 3; }

bool request_first_code(Thread& thread, MethodBody& body, std::optional<uint16_t> osr_bci) {
  if (&body != &body.method->body())
    return false;  // Its class was redefined, so its frames stay interpreted.
  Profile* profile = Profile::ensure(body.method);
  if (profile == nullptr) return false;
  arm_profile(*profile);
  if (!osr_bci && saved_code_source != nullptr && saved_code_source(*body.method)) return true;
  return request_compilation(thread, {body.method, first_budget(), osr_bci});
}

void method_is_warm(Thread& thread, MethodBody& body) {
  // -Xcomp compiles before sites are linked, and each one traps. Waiting longer each time bounds the cost.
  if (!compiler_options().use_interpreter) {
    const int compilations = times_compiled(*body.method);
    if (compilations > 0 && body.call_count < 1U << std::min(compilations, 10)) return;
  }
  body.call_count = 0;
  if (!installed_budget(body, std::nullopt)) request_first_code(thread, body, std::nullopt);
}

const void* loop_is_warm(Thread& thread, MethodBody& body, uint32_t bci) {
  body.loop_count = 0;
  if (const uint8_t* entry = find_osr_entry(body, bci)) return entry;
  const bool is_coming = !installed_budget(body, std::nullopt) && !body.method->is_class_initializer() &&
                         request_first_code(thread, body, std::nullopt);
  if (is_coming || !compiler_options().use_on_stack_replacement) return nullptr;
  request_first_code(thread, body, bci);
  return find_osr_entry(body, bci);
}

// The innermost activation of the quick code that has just called the runtime.
struct Caller {
  MethodBody& body;
  Profile& profile;
  uint16_t bci;
  bool can_use_osr;
};

Caller find_caller(Thread& thread) {
  const uint8_t* pc = Frame{thread.last_java_sp, nullptr}.pc();
  const InstalledCode& code = InstalledCode::at(pc);
  const uint32_t index = code.call_site_at(pc).scope;
  const CompiledCode::Scope& scope = code.scopes[index];
  MethodBody& body = *at_displacement<MethodBody>(scope.body);
  return {body, *Profile::ensure(body.method), scope.bci,
          scope.caller == CompiledCode::kNone && code.deoptimization.scope_values[index].stack_depth == 0};
}

// Returns whether full code is on its way.
bool request_full_code(Thread& thread, MethodBody& body, std::optional<uint16_t> osr_bci) {
  return may_use_full_budget() && installed_budget(body, osr_bci) != Budget::kFull &&
         request_compilation(thread, {body.method, Budget::kFull, osr_bci});
}

// In a program that has run for a while, an idle compiler may as well take methods that are only nearly hot.
bool has_time_to_spare() { return uptime_nanos() > kShortRunNanos && queue_is_empty(); }

void method_is_hot(Thread& thread) {
  const Caller caller = find_caller(thread);
  caller.profile.calls_until_hot = compiler_options().full_compile_threshold / kReminderRate;
  const bool is_early =
      compiler_options().background_compilation &&
      caller.profile.entry_count < static_cast<uint32_t>(compiler_options().full_compile_threshold);
  if (!is_early || has_time_to_spare()) request_full_code(thread, caller.body, std::nullopt);
}

// Returns whether there is a full OSR entry, which deoptimisation will then go to.
bool loop_is_hot(Thread& thread) {
  const Caller caller = find_caller(thread);
  MethodBody& body = caller.body;
  caller.profile.iterations_until_hot = compiler_options().full_back_edge_threshold / kReminderRate;
  const bool may_be_called_again = caller.profile.entry_count > 0;
  const bool is_coming = may_be_called_again && request_full_code(thread, body, std::nullopt);
  if (!caller.can_use_osr || !compiler_options().use_on_stack_replacement) return false;
  if (!is_coming) request_full_code(thread, body, caller.bci);
  return installed_budget(body, caller.bci) == Budget::kFull;
}

void forget_profiled_classes(std::span<Class* const> dead) {
  std::unordered_set<ClassId> ids;
  for (const Class* type : dead) ids.insert(type->id());
  for_each_class([&](Class& type) {
    for (const Method& method : type.methods) {
      if (Profile* profile = Profile::of(&method)) {
        profile->forget_classes([&](uint32_t id) { return ids.contains(ClassId{id}); });
      }
    }
  });
}

class Observer final : public LoadingObserver {
 public:
  void class_added(Thread& /*thread*/, Class& type) override { invalidate_code_broken_by(type); }
  void call_site_retargeted(Thread& /*thread*/, Handle /*call_site*/) override {
    invalidate_retargeted_call_sites();
  }
  void redefine(Thread& thread, std::span<Class* const> classes,
                FunctionRef<void(const gc::WorldStopped&)> replace) override {
    without_compiling(thread, [&] {
      stop_the_world([&](const gc::WorldStopped& world) {
        saved_code_source = nullptr;  // It may hold the old bytecode too.
        invalidate_code_from(world, classes);
        forget_requests(classes);
        replace(world);
      });
    });
  }

  void classes_unloading(const gc::WorldStopped& world, std::span<Class* const> dead) override {
    free_dead_code(world);
    if (dead.empty()) return;
    forget_requests(dead);
    forget_profiled_classes(dead);
  }
};

constinit Observer observer;

}  // namespace

void arm_profile(Profile& profile) {
  const CompilerOptions& options = compiler_options();
  profile.calls_until_hot =
      options.full_compile_threshold / (options.background_compilation ? kReminderRate : 1);
  profile.iterations_until_hot = options.full_back_edge_threshold;
}

bool wants_quick_code() {
  const CompilerOptions& options = compiler_options();
  // Saved code has no barrier but the card mark.
  return loading_observer == &observer && !gc::contract().logs_references() && options.tiered_compilation &&
         options.compile_only.empty() && options.compile_first == 0 && options.compile_stop == kAnyInt &&
         options.deoptimize_one_in == 0;
}

bool (*saved_code_source)(Method& method) = nullptr;

void start(Thread& /*thread*/) {
  const CompilerOptions& options = compiler_options();
  if (!options.use_compiler || options.tiered_stop_at_level == 0) return;
  if (!processor_is_supported()) {
    warn("this processor lacks AVX2, BMI2 or FMA, so all code is interpreted");
    return;
  }
  generate_stubs();
  x64::set_runtime_entry(entries::kMethodIsHot, reinterpret_cast<const void*>(&method_is_hot));
  x64::set_runtime_entry(entries::kLoopIsHot, reinterpret_cast<const void*>(&loop_is_hot));
  loading_observer = &observer;
  interpreter::set_tiering({
      .call_threshold = options.use_interpreter ? static_cast<uint32_t>(options.compile_threshold) : 0,
      .loop_threshold = static_cast<uint32_t>(options.back_edge_threshold),
      .method_is_warm = method_is_warm,
      .loop_is_warm = loop_is_warm,
  });
}

}  // namespace bromo::compiler
