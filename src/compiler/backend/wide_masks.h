#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Target;

// Without mask registers, LLVM packs a vector of i1 into 128 bits wherever it leaves a block and
// unpacks it at each use. This keeps masks as wide as the data instead. It must run last, since
// InstCombine would undo it.
unsigned widenMasks(llvm::Function& function, const Target& target);

}  // namespace heddle::compiler
