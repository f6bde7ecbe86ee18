#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/graph.h"

namespace bromo::compiler {

// The bits of an arithmetic node's value, if all its inputs are constants and it has one.
std::optional<int64_t> fold(const Node& node);

// Compares two Constant nodes.
bool fold(Condition condition, const Node& a, const Node& b);

}  // namespace bromo::compiler
