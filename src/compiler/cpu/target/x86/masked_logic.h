// LLVM 22 gives `vpternlog` a wrong truth table when it folds both a load and a mask into it, and
// the lanes that are masked off keep one of its inputs:
//
//   if (c) x = (x & M) | (y & ~M);
//
// A fence, which costs no instruction, keeps the mask in a blend of its own.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

void keepMasksOutOfTernaryLogic(llvm::Function& function);

}  // namespace heddle::compiler
