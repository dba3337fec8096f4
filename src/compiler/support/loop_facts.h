#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include "compiler/support/budgets.h"

namespace heddle::compiler {

inline std::size_t countLoops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return backEdges.size();
}

// Bundles LoopInfo and ScalarEvolution for one function, within a budget of build time.
class LoopFacts {
 public:
  explicit LoopFacts(llvm::Function& function)
      : libraryFacts_(function.getParent()->getTargetTriple()),
        library_(libraryFacts_),
        assumptions_(function),
        isAffordable_(countLoops(function) <= kMaxAnalyzedLoops),
        dominators_(function),
        loops(dominators_),
        evolution(function, library_, assumptions_, dominators_, loops) {}

  bool dominates(const llvm::Instruction& first, const llvm::Instruction& second) const {
    return dominators_.dominates(&first, &second);
  }

  // Returns 0 unless the trip count is a known constant.
  unsigned tripCount(const llvm::Loop& loop) {
    return isAffordable_ ? evolution.getSmallConstantTripCount(&loop) : 0;
  }

  // Returns 0 unless the trip count has a constant upper bound.
  unsigned maxTripCount(const llvm::Loop& loop) {
    return isAffordable_ ? evolution.getSmallConstantMaxTripCount(&loop) : 0;
  }

  bool isBounded(const llvm::Loop& loop) {
    return isAffordable_ &&
           !isa<llvm::SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(&loop));
  }

  // Whether the trip count is computable on entry, but varies over the parent loop's iterations in
  // a way that is no recurrence, as it does for the rows of a sparse matrix.
  bool hasIrregularTripCount(const llvm::Loop& loop) {
    if (!isAffordable_ || loop.isOutermost()) return false;
    const llvm::SCEV* length = evolution.getBackedgeTakenCount(&loop);
    return !isa<llvm::SCEVCouldNotCompute>(length) &&
           evolution.getLoopDisposition(length, loop.getParentLoop()) ==
               llvm::ScalarEvolution::LoopVariant;
  }

  // Whether the load is safe to speculate in every iteration that the loop can run.
  bool isAlwaysReadable(llvm::LoadInst& load, llvm::Loop& loop) {
    return isAffordable_ &&
           isDereferenceableAndAlignedInLoop(&load, &loop, evolution, dominators_, &assumptions_);
  }

  // Whether each iteration that another follows runs `block`.
  bool isInEachIteration(const llvm::BasicBlock& block, const llvm::Loop& loop) const {
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop.getLoopLatches(latches);
    return llvm::all_of(latches, [&](const llvm::BasicBlock* latch) {
      return dominators_.dominates(&block, latch);
    });
  }

  // False if the function has too many loops to analyze. All trip counts are then unknown, and
  // `evolution` must not be queried.
  bool isAffordable() const { return isAffordable_; }

 private:
  llvm::TargetLibraryInfoImpl libraryFacts_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  bool isAffordable_;
  llvm::DominatorTree dominators_;

 public:
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

}  // namespace heddle::compiler
