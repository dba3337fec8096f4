// lane-reads: reads single lanes of a vector from a copy in memory, where that beats extracting
// them:
//
// - A processor reaches a lane at a variable index only through memory, and LLVM stores the whole
// vector
//   for each such access. A loop over lanes needs to store it only once.
// - An extracted lane comes late. If it is the address of a store, later loads overtake that store
//   and must be redone.
//
// The lanes must lie in memory as an array's elements do, and the index is kept within the copy.
#pragma once

#include "compiler/cpu/target/tuning.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// It must run last, since SROA would undo it.
unsigned readLanesFromMemory(llvm::Function& function, const Tuning& tuning);

}  // namespace heddle::compiler
