// Finds what decides how long a kernel's loops run. The library then knows when the time of one
// launch foretells that of the next. No result depends on it.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Sets the kernel's `loop_bounds`, and `bounds_loops` of its arguments.
void describeLoopBounds(llvm::Function& kernel, protocol::KernelT& description);

}  // namespace heddle::compiler
