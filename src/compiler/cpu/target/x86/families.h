// The tuning of the x86 processors that differ from the usual table.
#pragma once

#include "compiler/cpu/target/tuning.h"
#include "compiler/cpu/target/x86/level.h"

namespace heddle::compiler {

Tuning intelTuning(Level level);

}  // namespace heddle::compiler
