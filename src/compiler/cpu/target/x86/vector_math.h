#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {

class Module;
}  // namespace llvm

namespace heddle::compiler {

// Turns calls of the math primitives into SLEEF's functions or single instructions. Every length,
// the scalar too, runs the same vector code, so that a result never depends on how a kernel was
// vectorized.
void lowerMathPrimitives(llvm::Module& module, Level level);

}  // namespace heddle::compiler
