#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

// LLVM's analyses of how values change from one iteration to the next.
class LoopFacts {
 public:
  explicit LoopFacts(llvm::Function& function)
      : libraryFacts_(function.getParent()->getTargetTriple()),
        library_(libraryFacts_),
        assumptions_(function),
        dominators_(function),
        loops(dominators_),
        evolution(function, library_, assumptions_, dominators_, loops) {}

  // How many bytes `pointer` moves with each iteration of `loop`, wrapping aside. Null if uneven.
  const llvm::SCEV* stepOf(llvm::Value* pointer, const llvm::Loop& loop) {
    const llvm::SCEV* offset = evolution.removePointerBase(evolution.getSCEV(pointer));
    offset = evolution.getTruncateExpr(offset, llvm::Type::getInt32Ty(pointer->getContext()));
    const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(offset);
    if (walk == nullptr || walk->getLoop() != &loop || !walk->isAffine()) return nullptr;
    return walk->getStepRecurrence(evolution);
  }

 private:
  llvm::TargetLibraryInfoImpl libraryFacts_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree dominators_;

 public:
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

}  // namespace heddle::compiler
