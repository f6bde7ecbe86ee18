#include "compiler/code_cache.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "compiler/backend/compiler_entries.h"
#include "compiler/compile_log.h"
#include "compiler/dependencies.h"
#include "model/method_body.h"
#include "model/root_table.h"
#include "runtime/safepoint.h"
#include "runtime/services.h"
#include "runtime/stack_walk.h"
#include "runtime/threads.h"
#include "support/compiler_options.h"
#include "support/immortal.h"

namespace bromo::compiler {
namespace {

constexpr size_t kSweepBytes = 256 * kKiB;
constexpr uint8_t kCallOpcode = 0xe8;

// Only running threads take the mutex, and never across a safepoint. So it is free when the world is stopped.
struct Cache {
  std::mutex mutex;
  std::unordered_set<InstalledCode*> live;
  std::vector<InstalledCode*> retired;
  std::unordered_multimap<const MethodBody*, InstalledCode*> osr_entries;
  Dependencies dependencies;
  size_t used_bytes = 0;
  size_t bytes_since_sweep = 0;
};

Cache& cache() { return immortal<Cache>(); }

InstalledCode* find_installed(const MethodBody& body, std::optional<uint16_t> osr_bci) {
  if (!osr_bci) return static_cast<InstalledCode*>(body.compiled.load());
  const auto [first, last] = cache().osr_entries.equal_range(&body);
  const auto entry =
      std::find_if(first, last, [&](const auto& e) { return e.second->request.osr_bci == osr_bci; });
  return entry != last ? entry->second : nullptr;
}

void retire_locked(InstalledCode& code, std::string_view why) {
  if (std::exchange(code.is_retired, true)) return;
  Method& method = *code.request.method;
  MethodBody& body = method.body();
  if (code.request.osr_bci) {
    const auto [first, last] = cache().osr_entries.equal_range(&body);
    cache().osr_entries.erase(std::find_if(first, last, [&](const auto& e) { return e.second == &code; }));
  } else if (body.compiled == &code) {
    body.compiled = nullptr;
    method.entry = generated_code.default_entry(method);
  }
  cache().live.erase(&code);
  cache().retired.push_back(&code);
  cache().bytes_since_sweep += code.blob->size;
  log_retirement(code, why);
}

void deoptimize_on_return(const uint8_t* return_address) {
  auto* const pc = const_cast<uint8_t*>(return_address);
  const auto* stub = static_cast<const uint8_t*>(x64::entry_address(entries::kDeoptimize));
  const auto distance = static_cast<int32_t>(stub - (pc + DeoptimizationData::kExitSize));
  pc[0] = kCallOpcode;
  std::memcpy(pc + 1, &distance, sizeof(distance));
}

// Patches the frames of invalid code, and frees the retired code that has no frames.
void sweep(const gc::WorldStopped& world) {
  std::unordered_set<const CompiledCode*> running;
  for_each_thread(world, [&](Thread& thread) {
    for_each_frame(thread, [&](const Frame& frame) {
      if (frame.code->kind != CodeKind::kCompiled) return true;
      const auto& code = *static_cast<const InstalledCode*>(frame.code->compiled);
      if (code.is_retired) running.insert(&code);
      if (code.is_invalid) deoptimize_on_return(frame.pc());
      return true;
    });
  });
  std::erase_if(cache().retired, [&](InstalledCode* code) {
    if (code->is_invalid && code->may_have_frozen_frames()) {
      for (const auto& site : code->call_sites)
        deoptimize_on_return(code->blob->begin() + site.return_offset);
    }
    if (running.contains(code) || code->may_have_frozen_frames()) return false;
    if (code->anchor != nullptr) free_root(code->anchor);
    if (!code->is_invalid) cache().dependencies.remove(*code);
    cache().used_bytes -= code->blob->size;
    // A perf map can give an address only one name.
    if (!compiler_options().dump_perf_map) free_code(*code->blob);
    delete code;
    return true;
  });
  cache().bytes_since_sweep = 0;
}

void invalidate(const gc::WorldStopped& world, const std::vector<InstalledCode*>& codes,
                std::string_view why) {
  for (InstalledCode* code : codes) {
    retire_locked(*code, why);
    if (!std::exchange(code->is_invalid, true)) cache().dependencies.remove(*code);
  }
  sweep(world);
}

// Broken code stays listed until it is invalid, so that a second thread that breaks it also waits for that.
void invalidate_broken(FunctionRef<std::vector<InstalledCode*>()> find_broken, std::string_view why) {
  {
    const std::lock_guard lock(cache().mutex);
    if (find_broken().empty()) return;
  }
  stop_the_world([&](const gc::WorldStopped& world) { invalidate(world, find_broken(), why); });
}

}  // namespace

Result<void, InstallFailure> install(std::unique_ptr<InstalledCode> finished) {
  const std::lock_guard lock(cache().mutex);
  const bool is_sound = std::all_of(finished->assumptions.begin(), finished->assumptions.end(), holds);
  if (!is_sound) return InstallFailure::kAssumptionBroken;
  const size_t size = finished->bytes.size();
  if (cache().used_bytes + size > compiler_options().reserved_code_cache_size) {
    return InstallFailure::kCodeCacheFull;
  }
  finished->blob = allocate_code(CodeKind::kCompiled, size, nullptr);
  if (finished->blob == nullptr) return InstallFailure::kCodeCacheFull;

  InstalledCode& code = *finished.release();
  code.blob->compiled = &code;
  std::memcpy(code.blob->begin(), code.bytes.data(), size);
  code.bytes = std::vector<uint8_t>();
  cache().used_bytes += size;
  cache().live.insert(&code);
  cache().dependencies.add(code);
  log_installation(code);

  MethodBody& body = code.request.method->body();
  InstalledCode* const previous = find_installed(body, code.request.osr_bci);
  if (code.request.osr_bci) {
    cache().osr_entries.emplace(&body, &code);
  } else {
    body.compiled = &code;
    body.method->entry = code.blob->begin();
  }
  if (previous != nullptr) retire_locked(*previous, "replaced");
  return {};
}

void retire(InstalledCode& code, std::string_view why) {
  const std::lock_guard lock(cache().mutex);
  retire_locked(code, why);
}

std::optional<Budget> installed_budget(MethodBody& body, std::optional<uint16_t> osr_bci) {
  const std::lock_guard lock(cache().mutex);
  const InstalledCode* code = find_installed(body, osr_bci);
  return code != nullptr ? std::optional(code->request.budget) : std::nullopt;
}

const uint8_t* find_osr_entry(const MethodBody& body, uint16_t bci) {
  const std::lock_guard lock(cache().mutex);
  const InstalledCode* code = find_installed(body, bci);
  return code != nullptr ? code->blob->begin() : nullptr;
}

void sweep_if_worthwhile() {
  {
    const std::lock_guard lock(cache().mutex);
    if (cache().bytes_since_sweep < kSweepBytes) return;
  }
  stop_the_world([](const gc::WorldStopped& world) { sweep(world); });
}

void invalidate_running_code(Thread& thread) {
  stop_the_world([&](const gc::WorldStopped& world) {
    std::vector<InstalledCode*> codes;
    for_each_frame(thread, [&](const Frame& frame) {
      if (frame.code->kind == CodeKind::kCompiled) codes.push_back(&InstalledCode::at(frame.pc()));
      return true;
    });
    invalidate(world, codes, "stress");
  });
}

void invalidate_code_broken_by(const Class& new_class) {
  invalidate_broken([&] { return cache().dependencies.broken_by(new_class); }, "class loaded");
}

void invalidate_retargeted_call_sites() {
  invalidate_broken([] { return cache().dependencies.broken_by_call_sites(); }, "call site changed");
}

void invalidate_code_from(const gc::WorldStopped& world, std::span<Class* const> classes) {
  const std::unordered_set<const Class*> changed(classes.begin(), classes.end());
  std::vector<InstalledCode*> codes(cache().retired);
  codes.insert(codes.end(), cache().live.begin(), cache().live.end());
  std::erase_if(codes, [&](const InstalledCode* code) {
    return !code->sources.empty() &&
           std::none_of(code->sources.begin(), code->sources.end(),
                        [&](const Class* source) { return changed.contains(source); });
  });
  invalidate(world, codes, "class redefined");
}

void free_dead_code(const gc::WorldStopped& world) {
  std::vector<InstalledCode*> dead;
  for (InstalledCode* code : cache().live) {
    if (std::any_of(code->weak_roots.begin(), code->weak_roots.end(),
                    [](const Ref* slot) { return !*slot; })) {
      dead.push_back(code);
    }
  }
  // A frame keeps its code's roots alive, so the sweep frees all that is dead, even if it was retired before.
  invalidate(world, dead, "unloaded");
}

}  // namespace bromo::compiler
