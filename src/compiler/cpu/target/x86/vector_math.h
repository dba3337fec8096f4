#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {

class Module;
}  // namespace llvm

namespace heddle::compiler {

// Lowers calls of the math primitives to SLEEF's functions or to single instructions.
void lowerMathPrimitives(llvm::Module& module, Level level);

}  // namespace heddle::compiler
