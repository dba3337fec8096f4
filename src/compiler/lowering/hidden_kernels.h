// Code that the application does not launch, but the library does, becomes a hidden kernel: each
// block that a kernel enqueues, and the constructors of program-scope objects. Afterwards nothing
// takes the address of a function on their account.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Blocks are numbered in the order of the module, as protocol/host_services.h expects. The
// initializer comes after them.
void makeHiddenKernels(llvm::Module& program);

bool isHiddenKernel(const llvm::Function& kernel);

}  // namespace heddle::compiler
