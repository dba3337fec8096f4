// Keeps LLVM 22's code generator for x86 from the folds that it gets wrong.
#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// This must run last.
void avoidLlvmFaults(llvm::Function& function, Level level);

}  // namespace heddle::compiler
