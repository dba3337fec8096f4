#pragma once

#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// The costs come from Arm's optimization guides for its Neoverse cores, and were not measured.
Tuning neoverseTuning(unsigned registerBytes);

}  // namespace heddle::compiler
