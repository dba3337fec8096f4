#pragma once

#include <vector>

namespace heddle::os {

// The cores of each place to which an OpenMP runtime of this process binds threads. Empty if the
// environment asks for no binding, or no such runtime is loaded.
std::vector<std::vector<int>> openMpPlaces();

}  // namespace heddle::os
