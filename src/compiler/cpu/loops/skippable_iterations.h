// Finds the loops in which many steps may do nothing but test, as in a search or under a cutoff.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/analysis/lookahead.h"
#include "compiler/cpu/target/tuning.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {

// An idle step goes from the header straight to the latch and round again. It writes nothing, and
// changes only counters. Whether a step is idle does not depend on what the others do.
struct SkippableIterations {
  struct Condition {
    llvm::Value* value = nullptr;
    bool whenSkipped = false;
  };

  // A load that moves evenly, from memory that no step changes for a later one.
  struct StridedLoad {
    llvm::LoadInst* load = nullptr;
    const llvm::SCEV* start = nullptr;
    std::int64_t stride = 0;
  };

  llvm::DenseMap<const llvm::PHINode*, InductionVariable> inductions;
  // A step is idle if all of them hold.
  llvm::SmallVector<Condition, 2> conditions;
  // All that computes them but for addresses, with operands first.
  llvm::SetVector<llvm::Instruction*> test;
  llvm::SmallVector<StridedLoad> loads;
  // The walks may be read up to this step. Null if that is not known.
  const llvm::SCEV* lastReadableIteration = nullptr;
  // How many steps to test at once.
  unsigned batch = 0;
};

// Nothing unless testing ahead is right and promises a gain.
std::optional<SkippableIterations> findSkippableIterations(llvm::Loop& loop, LoopFacts& facts,
                                                           const Tuning& tuning);

}  // namespace heddle::compiler
