// Barriers, fences, atomics and the primitives across the lanes of a warp.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace heddle::compiler {

void lowerSynchronization(llvm::Function& entry);

}  // namespace heddle::compiler
