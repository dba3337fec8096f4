// What a program declares about its kernels, and where their arguments go.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "protocol/executable_generated.h"

namespace llvm {
class Argument;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// The parameter's entry in a list such as `kernel_arg_name`. Empty if there is none.
llvm::StringRef argumentText(const llvm::Argument& parameter, llvm::StringRef key);

// The declared half of every kernel, in the order of the module. Throws BuildError.
std::vector<std::unique_ptr<protocol::KernelT>> describeKernels(const llvm::Module& program);

}  // namespace heddle::compiler
