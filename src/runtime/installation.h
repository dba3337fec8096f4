#pragma once

#include <string>

namespace heddle::runtime {

// The path of a file in the folder `heddle` beside this library.
std::string companionPath(const char* name);

}  // namespace heddle::runtime
