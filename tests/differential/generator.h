#pragma once

#include <cstdint>

#include "program.h"

namespace heddle::differential {

// A valid, race-free program that depends on the seed alone.
Program generate(std::uint64_t seed);

}  // namespace heddle::differential
