// Runs a program on the OpenCL driver and compares the result with the reference's.
#pragma once

#include <string>

#include "reference.h"

namespace heddle::differential {

// The values of HEDDLE_CPU and HEDDLE_SPECIALIZE.
struct Configuration {
  std::string cpu;
  std::string specialize;
};

struct Outcome {
  enum class Kind { Agrees, WrongResult, BuildFailure, ApiError, Crash, Hang };

  Kind kind;
  std::string detail;
};

// In a child process, since the settings are read once and a miscompiled kernel can crash.
Outcome runOnDriver(const Program& program, const Results& expected,
                    const Configuration& configuration);

}  // namespace heddle::differential
