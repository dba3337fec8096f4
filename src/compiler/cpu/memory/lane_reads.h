// lane-reads: loads single lanes of a vector from a copy on the stack instead of extracting them.
//
//   for (i...) use(extractelement v, i);   ->   copy = v; for (i...) use(copy[i]);
//
// That is faster in two cases:
//
// - A processor reaches a lane at a variable index only through memory, and LLVM stores the whole
//   vector for each such access. A loop over the lanes needs to store it only once.
// - Extracting a lane has a long latency. If the lane is the address of a store, later loads run
//   speculatively ahead of that store and must be replayed.
//
// The vector must have the same layout in memory as an array of its elements. The index is reduced
// modulo the length, so the load stays within the copy.
#pragma once

#include "compiler/cpu/target/tuning.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// This must run last, since SROA would undo it. Returns the number of copies.
unsigned readLanesFromMemory(llvm::Function& function, const Tuning& tuning);

}  // namespace heddle::compiler
