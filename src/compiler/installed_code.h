#pragma once

#include <cstdint>
#include <vector>

#include "compiler/assumption.h"
#include "compiler/backend/machine_code.h"
#include "compiler/code_roots.h"
#include "compiler/front.h"
#include "model/code_heap.h"

namespace bromo::compiler {

// A finished compilation, with what it rests on. code_cache.h says how it lives and dies.
struct InstalledCode : MachineCode {
  Request request;
  int number = 0;  // As -XX:+PrintCompilation shows it.
  bool is_retired = false;
  std::vector<Assumption> assumptions;  // Those that can break.
  std::vector<const Class*> sources;    // The classes whose bytecode it holds. Empty if not known.
  CodeRoots roots;

  // `pc` lies in compiled code.
  static InstalledCode& at(const void* pc) { return *static_cast<InstalledCode*>(find_code(pc)->compiled); }
};

}  // namespace bromo::compiler
