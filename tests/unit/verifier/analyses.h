#pragma once

#include <cstdint>
#include <utility>

#include "classfile/flow.h"
#include "classfile/null_pointer_message.h"
#include "classfile/subroutines.h"
#include "support/check.h"

namespace bromo::classfile {

// Runs what the VM does with a verified method, and aborts if something that it relies on is false.
inline void check_analyses(const ClassFile& file, const MethodInfo& method) {
  RewrittenCode inlined;
  Code code = method.code();
  if (has_subroutines(code)) {
    auto result = inline_subroutines(code);
    if (!result.ok()) return;  // Too large, which linking reports.
    inlined = std::move(result.value());
    code = inlined.view();
    BROMO_CHECK(!has_subroutines(code));
  }
  const BlockGraph graph(code);
  const FrameMaps maps(file, graph);
  // Only arguments may be live on entry, as nothing clears the other locals.
  Liveness(graph).live_at(0).for_each([&](uint32_t local) { BROMO_CHECK(local < method.argument_slots); });
  for (const BlockIndex block : graph.reverse_post_order()) {
    for (const Instruction instruction : graph.instructions(graph[block])) {
      const FrameMap map = maps.at(instruction.bci());
      const uint32_t popped = stack_effect(file, instruction).popped;
      BROMO_CHECK(popped <= map.stack_depth && map.stack_depth <= code.max_stack);
      if (null_pointer_message(file, method, code, instruction.bci()))
        BROMO_CHECK(map.stack_references.contains(map.stack_depth - popped));
    }
  }
}

}  // namespace bromo::classfile
