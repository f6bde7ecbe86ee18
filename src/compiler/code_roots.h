#pragma once

#include <forward_list>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/vm_view.h"

namespace bromo::compiler {

// Owns the weak root slots through which one compiled method reaches objects.
class CodeRoots {
 public:
  CodeRoots() = default;
  CodeRoots(const CodeRoots&) = delete;
  CodeRoots& operator=(const CodeRoots&) = delete;
  ~CodeRoots();

  // Gives a slot to each object constant that lacks one.
  void add_constants_of(Graph& graph);
  // A copy that outlives the compilation, for an assumption to name.
  const KnownObject* keep(const KnownObject& object);

  const std::vector<Ref*>& slots() const { return slots_; }

 private:
  Ref* slot_of(const KnownObject& object);

  std::vector<Ref*> slots_;
  std::forward_list<KnownObject> kept_;
};

}  // namespace bromo::compiler
