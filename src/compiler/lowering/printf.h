// printf is the one built-in with variable arguments, so OpenCL C cannot define it. Each call
// becomes a host call with its values in a private array and their types in a constant one.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Throws BuildError.
void lowerPrintf(llvm::Module& program);

}  // namespace heddle::compiler
