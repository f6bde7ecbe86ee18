#include "compiler/backend/backend.h"

#include <string>

#include "compiler/backend/allocation_checker.h"
#include "compiler/backend/code_generator.h"
#include "compiler/backend/lowered_graph.h"
#include "compiler/backend/register_allocator.h"
#include "model/method.h"
#include "support/compiler_options.h"
#include "x64/cpu_features.h"

namespace bromo::compiler {

bool processor_is_supported() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  return cpu.avx2 && cpu.fma && cpu.bmi1 && cpu.bmi2 && cpu.lzcnt;
}

Result<void, Bailout> generate_code(const Request& request, Graph& graph, MachineCode& code) {
  LoweredGraph lowered = lower(request, graph);
  lir::allocate_registers(lowered.function);
  if (compiler_options().verify_registers) {
    const std::string fault = lir::find_allocation_fault(lowered.function);
    if (!fault.empty()) fatal(request.method->external_name() + ": " + fault);
  }
  return CodeGenerator(request, lowered, code).run();
}

}  // namespace bromo::compiler
