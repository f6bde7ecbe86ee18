#pragma once

#include <string>
#include <string_view>

#include "compiler/ir/graph.h"

namespace bromo::compiler {

// One line for each block and each node.
std::string print(const Graph& graph);

// For the options that name passes and intrinsics, between commas.
bool is_listed(std::string_view name, std::string_view list);

}  // namespace bromo::compiler
