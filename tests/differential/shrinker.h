#pragma once

#include "reference.h"

namespace heddle::differential {

using FailureTest = std::function<bool(const Program& program, const Results& expected)>;

// A valid program, as small as can be found, for which `stillFails` holds.
Program shrink(Program program, const FailureTest& stillFails);

}  // namespace heddle::differential
