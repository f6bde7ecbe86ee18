#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/ref.h"
#include "support/function_ref.h"

namespace bromo {

struct CodeBlob;
struct MethodBody;

// What the runtime needs to know about a compiled method. `pc` is always a return address into its code.
// Offsets count from the first instruction.
struct CompiledCode {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Scope {
    Displacement body;
    uint16_t bci;
    // An innermost scope's is less by all locks that the compiler removed. So it is negative where its
    // callers' counts include some of those.
    int16_t lock_count;
    uint32_t caller;  // The scope that this one was inlined into, or kNone.
  };

  // A call, at which the frame may be walked, collected or deoptimised.
  struct CallSite {
    uint32_t return_offset;
    uint32_t handler_offset;  // kNone if an exception drops the frame.
    uint32_t scope;
    uint32_t first_reference;  // In reference_slots, up to the next site's.
  };

  struct NullCheck {
    uint32_t fault_offset;
    uint32_t exit_offset;
  };

  void for_each_reference(const uint8_t* pc, std::byte* sp, FunctionRef<void(Ref&)> visit) const;

  // Where the frame goes on, with the exception still pending, when the call at `pc` throws. Null to drop it.
  const uint8_t* exception_target(const uint8_t* pc) const;

  // Where to go on when the instruction at `fault_pc` touches null. Null if it is not an implicit check.
  const uint8_t* null_check_target(const uint8_t* fault_pc) const;

  const CallSite& call_site_at(const uint8_t* pc) const;
  uint32_t offset_of(const uint8_t* pc) const;

  uint32_t frame_size = 0;  // From the frame's sp up to its return address.
  CodeBlob* blob = nullptr;
  // Its frames may not go on: each of their return addresses now holds a call that deoptimises.
  bool is_invalid = false;

  // The weak root slots of the objects and unloadable classes that the code names. A frame keeps them alive.
  std::vector<Ref*> weak_roots;

  // The weak root slot of an object that each of its frames in a frozen continuation holds. Null until one
  // is frozen. Such frames are on no thread's stack, and may be at any call site.
  Ref* anchor = nullptr;
  bool may_have_frozen_frames() const { return anchor != nullptr && *anchor; }

  std::vector<Scope> scopes;
  std::vector<CallSite> call_sites;       // By offset.
  std::vector<uint16_t> reference_slots;  // In words above the frame's sp.
  std::vector<NullCheck> null_checks;     // By offset.
};

}  // namespace bromo
