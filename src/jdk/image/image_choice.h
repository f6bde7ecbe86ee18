#pragma once

#include <string>
#include <string_view>

namespace bromo {

// Each set of modules has an image of its own. This is the one for the present options, whether it exists or
// not.
std::string boot_image_path(const std::string& java_home);

// Maps that image, if there is one and it would behave as a cold start does. Logs why if not.
bool try_boot_image(const std::string& java_home);

// Whether the start of the module system takes this property away, as it did when the image was made.
bool is_consumed_by_image(std::string_view property);

}  // namespace bromo
