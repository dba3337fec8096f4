// Describes what a program declares about its kernels, and lays out their arguments.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "protocol/executable_generated.h"

namespace llvm {
class Argument;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Returns the parameter's entry in a metadata list such as `kernel_arg_name`, or an empty string.
llvm::StringRef argumentText(const llvm::Argument& parameter, llvm::StringRef key);

// Describes every kernel, in the order of the module. It fills in only the fields that follow from
// the declaration. Throws BuildError.
std::vector<std::unique_ptr<protocol::KernelT>> describeKernels(const llvm::Module& program);

}  // namespace heddle::compiler
