#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Turns the address spaces of spir64 into those of NVPTX. Generic and private pointers both become
// its generic ones. Constant memory becomes global, since a buffer cannot be in a constant bank.
// LLVM's alias analysis for NVPTX must not see the program before this.
void renumberAddressSpaces(llvm::Module& program);

}  // namespace heddle::compiler
