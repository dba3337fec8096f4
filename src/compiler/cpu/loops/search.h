// Rewrites a loop so that it tests a batch of iterations ahead, and skips the idle ones. An idle
// iteration goes from the header straight to the latch and round again. It writes nothing, and
// changes only induction variables.
#pragma once

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/loops/partition.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

struct Search {
  struct Condition {
    llvm::Value* value = nullptr;
    bool whenIdle = false;
  };

  llvm::MapVector<llvm::PHINode*, InductionVariable> inductions;
  // An iteration is idle if each of them has its value `whenIdle`.
  llvm::SmallVector<Condition, 2> conditions;
  // The instructions that compute them, operands first. The addresses of loads are left out.
  llvm::SetVector<llvm::Instruction*> test;
  llvm::MapVector<llvm::LoadInst*, StridedAddress> loads;
  // The loads may run up to this iteration. It is null if that is not known.
  const llvm::SCEV* lastReadableIteration = nullptr;
  // How many iterations to test at once.
  unsigned batch = 0;
};

// Nothing unless testing ahead is legal and promises a gain.
std::optional<Search> findSearch(llvm::Loop& loop, LoopFacts& facts, const Tuning& tuning);

// Returns the call of the test, which is still that of a single iteration.
llvm::CallInst* skipIdleIterations(llvm::Loop& loop, const Search& search, LoopFacts& facts);

}  // namespace heddle::compiler
