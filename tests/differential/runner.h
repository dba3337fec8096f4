// Runs a program on the OpenCL driver and compares the result with the reference's.
#pragma once

#include <string>

#include "configuration.h"
#include "coverage.h"
#include "reference.h"

namespace heddle::differential {

struct Outcome {
  enum class Kind { Agrees, NoSpirv, WrongResult, BuildFailure, ApiError, Crash, Hang };

  Kind kind;
  std::string detail;
  Names fired;
};

// In a child process, since the settings are read once and a miscompiled kernel can crash.
Outcome runOnDriver(const Program& program, const Results& expected,
                    const Configuration& configuration);

}  // namespace heddle::differential
