#pragma once

// Code is *installed*, then *retired* once nothing may enter it, then freed once no frame runs it. If an
// assumption breaks it is *invalidated* as well, and each of its frames deoptimises when its call returns.
//
// Callers are running threads. Only sweeping and invalidating reach safepoints.

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "compiler/installed_code.h"
#include "heap/heap.h"
#include "runtime/thread.h"

namespace bromo::compiler {

enum class InstallFailure : uint8_t { kAssumptionBroken, kCodeCacheFull };

// Replaces whatever code the same entry had.
Result<void, InstallFailure> install(std::unique_ptr<InstalledCode> code);
void retire(InstalledCode& code, std::string_view why);

// The budget of the code that calls, or else that loop's OSR entry, would now enter.
std::optional<Budget> installed_budget(MethodBody& body, std::optional<uint16_t> osr_bci);
// Good until the next safepoint. Null if there is none.
const uint8_t* find_osr_entry(const MethodBody& body, uint16_t bci);

// Frees retired code, if enough has gathered.
void sweep_if_worthwhile();
// Invalidates the code of every compiled frame of the current thread.
void invalidate_running_code(Thread& thread);

void invalidate_code_broken_by(const Class& new_class);
void invalidate_retargeted_call_sites();
// Invalidates all code that holds bytecode of these classes, inlined or not.
void invalidate_code_from(const gc::WorldStopped& world, std::span<Class* const> classes);
// Frees the code whose objects or classes have died.
void free_dead_code(const gc::WorldStopped& world);

}  // namespace bromo::compiler
