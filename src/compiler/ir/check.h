#pragma once

#include <optional>
#include <string>

#include "compiler/ir/graph.h"

namespace bromo::compiler {

// Describes the first broken invariant of an analysed graph, if there is one.
std::optional<std::string> find_fault(const Graph& graph);

}  // namespace bromo::compiler
