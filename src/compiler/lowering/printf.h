// Lowers printf, the one variadic built-in, which OpenCL C cannot define. Each call becomes a host
// call with its values in a private array and their types in a constant one.
//
//   printf(format, n, x)   ->   __heddle_host_call(kHeddlePrint, format, types, 2, {n, x})
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Throws BuildError.
void lowerPrintf(llvm::Module& program);

}  // namespace heddle::compiler
