// if-conversion on a GPU: makes the body of an innermost loop that reads global memory one block.
// A thread issues in order, so only then do the loads of its unrolled copies overlap.
//
// A side runs for threads that did not take it, so it must not trap, touch memory or involve other
// threads. If it yields poison, the select discards it. It loses if no thread of a warp takes a
// side.
#pragma once

#include <llvm/IR/Function.h>

namespace heddle::compiler {

// Returns the number of branches converted.
unsigned ifConvertLoopBranches(llvm::Function& entry);

}  // namespace heddle::compiler
