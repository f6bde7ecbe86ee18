#pragma once

#include <optional>
#include <string_view>

#include "support/flags.h"
#include "support/function_ref.h"

namespace bromo {

// A flag of HotSpot 8 or 25 that is accepted here without effect, unless the option table has a row for it.
struct ForeignFlag {
  std::string_view name;
  FlagType type;            // Any number is a kDouble.
  bool asks_for_behaviour;  // If so, turning it on draws a warning. The others tune HotSpot's own machinery.
};

std::optional<ForeignFlag> find_foreign_flag(std::string_view name);
void for_each_foreign_flag(FunctionRef<void(const ForeignFlag&)> visit);

}  // namespace bromo
