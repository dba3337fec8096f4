#pragma once

#include <span>

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizations;
class Optimizer;

// Leaves each kernel as one tidy function that calls only primitives, intrinsics and the
// functions of real_calls.h, which with `prefersCalls` are all that can be. Throws BuildError for
// recursion and for a function that nobody defines.
void inlineCalls(std::span<llvm::Function* const> kernels, bool hasFma, Optimizer& optimizer,
                 Optimizations& optimizations, bool prefersCalls);

}  // namespace heddle::compiler
