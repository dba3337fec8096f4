#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// wide-masks: without mask registers, LLVM packs a vector of i1 into 128 bits wherever it leaves a
// block and unpacks it at each use. This keeps masks as wide as the data instead, with their truth
// in the sign bits. A select of masks becomes `and` and `or`, through which an optimizer would let
// poison pass. So undefined constants become false, and no optimizer may follow.
unsigned widenMasks(llvm::Function& function, Level level);

}  // namespace heddle::compiler
