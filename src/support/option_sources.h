#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace bromo {

// Splits at white space. Single or double quotes keep it, and are dropped. `source` names the text in errors.
Result<std::vector<std::string>, std::string> split_options(std::string_view text, std::string_view source);

// All options in the order in which they apply: JAVA_TOOL_OPTIONS, `arguments`, _JAVA_OPTIONS. Each
// -XX:VMOptionsFile and -XX:Flags gives way to its file's contents.
Result<std::vector<std::string>, std::string> gather_options(std::span<const std::string_view> arguments);

}  // namespace bromo
