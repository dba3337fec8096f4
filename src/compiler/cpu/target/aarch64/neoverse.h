#pragma once

#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// The costs are estimates for Arm's Neoverse cores, and were not measured.
Tuning neoverseTuning(unsigned registerBytes);

}  // namespace heddle::compiler
