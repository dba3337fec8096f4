// Makes a hidden kernel of the code that the library launches on its own: each block that a kernel
// enqueues, and the constructors of program-scope objects. Afterwards neither of them needs a
// function pointer.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Blocks are numbered in the order of the module, as protocol/host_services.h expects. The kernel
// that runs the constructors comes after them.
void makeHiddenKernels(llvm::Module& program);

bool isHiddenKernel(const llvm::Function& kernel);

bool isBlockKernel(const llvm::Function& function);

}  // namespace heddle::compiler
