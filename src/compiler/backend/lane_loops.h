// x86 reaches an element at a variable index only through memory, and LLVM stores the whole vector
// for each such access. A loop over lanes needs to store it only once.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// It must run last, since SROA would undo it.
void storeVectorsBeforeLoops(llvm::Function& function);

}  // namespace heddle::compiler
