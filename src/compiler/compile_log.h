#pragma once

#include <string>
#include <string_view>

#include "compiler/installed_code.h"

namespace bromo::compiler {

// "java.lang.String::length"
std::string short_name(const Method& method);

// These serve -XX:+PrintCompilation, -XX:+DumpPerfMapAtExit and -XX:DumpCodeTo.
void log_installation(const InstalledCode& code);
void log_retirement(const InstalledCode& code, std::string_view why);
void log_bailout(const InstalledCode& code, std::string_view why);

}  // namespace bromo::compiler
