#pragma once

#include <string>

#include "program.h"

namespace heddle::differential {

// OpenCL C for a kernel named `generated`, under a comment that gives its launch. The parameters
// are the used memories that are arguments, then the used variables that are.
std::string printSource(const Program& program);

std::string printLane(Type type, Lane lane);

}  // namespace heddle::differential
