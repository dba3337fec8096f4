// The tuning table of each family of x86 processors.
#pragma once

#include "compiler/cpu/target/tuning.h"
#include "compiler/cpu/target/x86/level.h"

namespace heddle::compiler {

// This table also serves code that may run on any processor.
Tuning zenTuning();

Tuning intelTuning(Level level);

}  // namespace heddle::compiler
