#pragma once

#include <llvm/IR/PassManager.h>

namespace heddle::compiler {

// LLVM's InstCombine, without a fold that is wrong in release 22. That fold merges a masked load
// into the select that is its only user, and so moves the load past any store between the two. This
// pass prevents it by giving each masked load a second user for a while.
struct CombinePass : llvm::PassInfoMixin<CombinePass> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace heddle::compiler
