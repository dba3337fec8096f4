#pragma once

#include <span>

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizations;
class Optimizer;
class Target;

// Leaves each kernel as one tidy function that calls only primitives and intrinsics. Throws
// BuildError for recursion and for a function that nobody defines.
void inlineCalls(std::span<llvm::Function* const> kernels, const Target& target,
                 Optimizer& optimizer, Optimizations& optimizations);

}  // namespace heddle::compiler
