#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "support/function_ref.h"

namespace bromo {

struct Method;

// Why compiled code left for the interpreter. Once a site has trapped for a reason, the compiler no longer
// makes that bet there.
enum class TrapReason : uint8_t {
  kNullCheck,
  kRangeCheck,  // Also a negative array size.
  kDivisionByZero,
  kClassCheck,     // A cast or an array store failed.
  kTypeProfile,    // An object's class was not among those seen.
  kUnreached,      // A branch that had never been taken.
  kUnresolved,     // The site had not been linked, or its class not initialised.
  kIntrinsic,      // Arguments outside an intrinsic's fast path.
  kLoopPredicate,  // A check hoisted out of the loop that starts at this bytecode.
  kException,      // An exception reached a handler that had never run.
  kInterpret,      // Left to the interpreter on purpose: compiling again would change nothing.
};

std::string_view name_of(TrapReason reason);

// The classes seen at a call, cast or array store.
struct TypeProfile {
  static constexpr int kRows = 2;

  uint32_t class_ids[kRows];  // 0 while the row is free. They do not keep a class alive.
  uint32_t counts[kRows];
  uint32_t other_count;

  void record(uint32_t class_id) {
    for (int row = 0; row < kRows; ++row) {
      if (class_ids[row] == 0) class_ids[row] = class_id;
      if (class_ids[row] == class_id) {
        ++counts[row];
        return;
      }
    }
    ++other_count;
  }
};

// What quickly compiled code has seen of a method, and where any of its code has trapped. It is one block
// of metadata: this header, an index of sites by bytecode, and the sites' counters.
//
// Generated code updates the counters without synchronisation, so they are only ever hints.
class Profile {
 public:
  // Counted down by quick code at each call and each loop iteration. Tiering sets and resets them.
  int32_t calls_until_hot = 0;
  int32_t iterations_until_hot = 0;
  // Entries into the method's quick code, inlined or not.
  uint32_t entry_count = 0;
  // Exceptions that quick code caught in, or unlocked on its way out of, this method.
  uint32_t exception_count = 0;
  // How often it has been compiled on the full budget. Each time, the compiler bets less.
  uint32_t full_compilations = 0;
  // The operations in its latest full code, with all that it inlined.
  uint32_t full_size = 0;

  // The method's profile, made on first use.
  static Profile* ensure(Method* method);
  // Null if there is none yet.
  static Profile* of(const Method* method);

  // Empties the rows of type profiles that name classes about to be unloaded.
  void forget_classes(FunctionRef<bool(uint32_t class_id)> is_dead);

  // A site that is still unresolved when it traps again counts as kInterpret.
  void record_trap(uint32_t bci, TrapReason reason);
  bool has_trapped(uint32_t bci, TrapReason reason) const;
  // Over all of the method's sites. It saturates.
  uint32_t trap_count(TrapReason reason) const { return trap_counts_[static_cast<int>(reason)]; }

  // The counters of the bytecode at `bci`, if it has any:
  //   a conditional branch  taken, not taken
  //   a switch              the default, then each case
  //   a static call         calls
  //   any other call        calls, then a TypeProfile of receivers
  //   a cast or instanceof  nulls, then a TypeProfile
  //   aastore               nulls stored, then a TypeProfile of arrays
  std::span<uint32_t> counters_at(uint32_t bci);
  TypeProfile* types_at(uint32_t bci);

  uint32_t offset_of(const void* counter) const {
    return static_cast<const char*>(counter) - reinterpret_cast<const char*>(this);
  }

 private:
  struct Site {
    uint16_t bci;
    bool has_types;
    uint32_t first_counter;
  };

  Site* sites() { return reinterpret_cast<Site*>(this + 1); }
  uint32_t* counters() { return reinterpret_cast<uint32_t*>(sites() + site_count_ + 1); }

  uint32_t site_count_ = 0;
  uint8_t trap_counts_[static_cast<int>(TrapReason::kInterpret) + 1] = {};
  Method* method_ = nullptr;
  std::atomic<uint16_t*> traps_ = nullptr;  // From the first trap on: a set of reasons for each bci.
};

}  // namespace bromo
