#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "support/result.h"

namespace bromo::compiler {

class VmView;

enum class Budget : uint8_t {
  kQuick,  // Little inlining and few passes. The code gathers the method's Profile.
  kFull,   // Speculates on profiles.
};

struct Request {
  Method* method;
  Budget budget;
  // The loop header to enter at, with an empty operand stack. Parameters are then the interpreter's locals,
  // and the code takes over the locks that the frame holds.
  std::optional<uint16_t> osr_bci;
};

// Why a method stays interpreted.
struct Bailout {
  std::string_view reason;
};

// Fills an empty graph with the optimised method. `vm` then holds the assumptions that it rests on.
//
// The graph locks and unlocks for a synchronized method, and polls in loops. The check on entry is the
// back end's.
Result<void, Bailout> build_optimized_graph(const Request& request, VmView& vm, Graph& graph);

}  // namespace bromo::compiler
