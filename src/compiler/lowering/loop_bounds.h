// Finds what the trip counts of a kernel's loops depend on. The library then knows when the time of
// one launch predicts that of the next. This affects only speed, never a result.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Sets the kernel's `loop_bounds`, and `bounds_loops` of its arguments.
void describeLoopBounds(llvm::Function& kernel, protocol::KernelT& description);

}  // namespace heddle::compiler
