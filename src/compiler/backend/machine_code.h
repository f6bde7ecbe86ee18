#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/backend/location.h"
#include "compiler/ir/graph.h"
#include "model/compiled_code.h"

namespace bromo::compiler {

constexpr uint32_t size_in_bytes(Width width) {
  constexpr uint8_t kSizes[] = {1, 1, 2, 2, 4, 8, 4, 8, 4};
  return kSizes[static_cast<int>(width)];
}

// How to get one value of an interpreter frame from a compiled one.
struct StateValue {
  enum class Source : uint8_t {
    kVariable,       // `payload` indexes variable_slots, unless the exit says that it is in a register.
    kSmallConstant,  // `payload`, sign-extended.
    kWideConstant,   // `payload` indexes wide_constants.
    kRoot,           // `payload` is the displacement of a root slot.
    kRemovedObject,  // `payload` indexes removed_objects.
  };

  uint32_t payload;
  uint16_t position;  // Among the frame's slots.
  Source source;
  bool is_reference;
};

// How far the innermost scope has got with its bytecode.
enum class Progress : uint8_t {
  kNotStarted,
  kLocking,    // Not started either, but the scope counts a lock that it lacks if an exception is pending.
  kAtHotLoop,  // Not started, and quick code is handing the loop over to an OSR entry.
  kInCall,
  kInCallForReference,
};

// What deoptimisation needs beyond the scopes. A variable has one slot for the whole method, so a scope's
// values are written down once, however many calls and exits share it.
struct DeoptimizationData {
  struct ScopeValues {
    uint32_t first;
    uint16_t count;
    uint16_t stack_depth;
    uint16_t removed_lock_count;  // The last values are removed objects that the scope has yet to lock.
  };
  struct RemovedField {
    MemoryAccess access;
    StateValue value;
  };
  struct RemovedObject {
    Class* klass;
    int32_t length;
    std::vector<RemovedField> fields;
    std::optional<StateValue> box_cache;  // The array in which valueOf looks first, if this is a box.
  };
  struct RegisterVariable {
    uint32_t variable : 24;
    Register reg : 8;
  };
  struct Exit {
    uint32_t scope;
    uint32_t first_register;  // In register_variables, up to the next exit's.
    Displacement trap_method;
    uint16_t trap_bci;
    TrapReason reason;
    Progress progress;
  };

  // The exits lie side by side, each a 5-byte call.
  static constexpr uint32_t kExitSize = 5;
  uint32_t first_exit_offset = 0;
  std::vector<Exit> exits;
  std::vector<RegisterVariable> register_variables;

  std::vector<ScopeValues> scope_values;  // One for each scope.
  std::vector<Progress> call_progress;    // One for each call site.
  std::vector<StateValue> values;
  std::vector<uint16_t> variable_slots;
  std::vector<int64_t> wide_constants;
  std::vector<RemovedObject> removed_objects;
};

// Four bytes of the code that depend on where something lies in this run. They hold `addend` plus the
// target's displacement from the base, or plus its id if it is a class. The target is so known from the
// bytes, and `kind` says what it is.
struct Relocation {
  enum class Kind : uint8_t { kClassId, kClassRecord, kMethod, kProfile, kRoot };

  uint32_t offset : 24;
  Kind kind : 8;
  int32_t addend;
};

// Position-independent instructions, and all that describes them.
struct MachineCode : CompiledCode {
  std::vector<uint8_t> bytes;  // Until they are installed.
  DeoptimizationData deoptimization;
  std::vector<Relocation> relocations;

  // Visits every vector of plain data: all but bytes, weak_roots and removed_objects.
  template <typename Visit>
  void for_each_table(Visit visit) {
    DeoptimizationData& data = deoptimization;
    const auto visit_all = [&](auto&... tables) { (visit(tables), ...); };
    visit_all(scopes, call_sites, reference_slots, null_checks, relocations, data.exits,
              data.register_variables, data.scope_values, data.call_progress, data.values,
              data.variable_slots, data.wide_constants);
  }
};

}  // namespace bromo::compiler
