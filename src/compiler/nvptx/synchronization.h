// Barriers, fences, atomics and the primitives across the lanes of a warp.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// The lanes of a warp need not meet again after a branch. So before each sub-group function that
// all of them must call, they wait for each other. This must run before the built-ins are linked.
void convergeAtUniformFunctions(llvm::Module& program);

void lowerSynchronization(llvm::Function& entry);

}  // namespace heddle::compiler
