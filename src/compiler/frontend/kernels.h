// What a program declares about its kernels, and where their arguments go.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// The declared half of every kernel, in the order of the module. Throws BuildError.
std::vector<std::unique_ptr<protocol::KernelT>> describeKernels(const llvm::Module& program);

}  // namespace heddle::compiler
