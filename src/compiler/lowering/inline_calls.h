#pragma once

#include <span>

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizations;
class Optimizer;

// Inlines and simplifies until each kernel calls only primitives, intrinsics and the functions that
// real_calls.h keeps. With `prefersCalls`, every function that may legally stay a call does. Throws
// BuildError for recursion and for a call of an undefined function.
void inlineCalls(std::span<llvm::Function* const> kernels, bool hasFma, Optimizer& optimizer,
                 Optimizations& optimizations, bool prefersCalls);

}  // namespace heddle::compiler
