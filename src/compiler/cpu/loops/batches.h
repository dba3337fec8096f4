// Rewrites a loop as the two parts of its partition, with buffers between them.
#pragma once

#include "compiler/cpu/loops/partition.h"

namespace heddle::compiler {

// Writes the function that does one iteration's work ahead, and returns a call of it from before
// the loop. Erasing the call undoes this.
llvm::CallInst* writeIterationAhead(const llvm::Loop& loop, const LoopPartition& partition,
                                    bool mayPassTheEnd);

// Wraps the loop in one over batches. Each runs `call` for `lanes` iterations at a time, and then
// what is left of the loop on the results. `lastIteration` counts from 0.
void runInBatches(const llvm::Loop& loop, const LoopPartition& partition,
                  llvm::Value* lastIteration, llvm::CallInst& call, unsigned lanes);

}  // namespace heddle::compiler
