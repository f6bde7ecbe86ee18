#pragma once

#include <string>

namespace bromo {

// The home that this libjvm.so lies in. Links are not followed, since they lead to the stock JDK.
std::string find_java_home();

// Joins the user's properties with those that describe the VM, for system_properties().
void collect_system_properties(const std::string& java_home, bool has_image);

}  // namespace bromo
