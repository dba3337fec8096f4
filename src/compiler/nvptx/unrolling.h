// inner-unrolling, on a GPU: a thread starts the loads of several iterations before it waits for
// one, and an array whose indices all become constants moves from memory into registers. LLVM does
// the unrolling, and leaves the loops for which that would be wrong.
#pragma once

#include "compiler/support/optimizer.h"

namespace heddle::compiler {

// Returns whether it has chosen any loop.
bool unrollInnerLoops(llvm::Function& entry, Optimizer& optimizer);

}  // namespace heddle::compiler
