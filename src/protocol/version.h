#pragma once

#include <string_view>

namespace heddle::protocol {

// The one number behind the driver, platform and package versions.
std::string_view version();

// Differs between any two builds whose native code or messages could differ.
std::string_view buildId();

}  // namespace heddle::protocol
