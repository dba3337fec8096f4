// Divides the work of a loop's step into what can be done ahead and what must keep its order.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/analysis/lookahead.h"

namespace llvm {
class PostDominatorTree;
}

namespace heddle::compiler {

// Branches that lose all their work, each with the block where its sides meet again.
using Shortcuts = llvm::MapVector<llvm::BasicBlock*, llvm::BasicBlock*>;

// Each instruction of the loop is in one of three sets, but for jumps and the latch's branch.
struct LoopPartition {
  // What writes, or hangs on earlier steps by its operands, by memory or by a branch.
  llvm::SetVector<llvm::Instruction*> ordered;
  // Counters and the indices and addresses close to them, which both sides compute.
  llvm::SetVector<llvm::Instruction*> repeated;
  // The rest. An inner loop is ahead or ordered as a whole.
  llvm::SetVector<llvm::Instruction*> ahead;

  // The values from ahead that the ordered work uses, or the code after the loop.
  llvm::SetVector<llvm::Instruction*> results;
  llvm::MapVector<llvm::PHINode*, InductionVariable> inductions;
  Shortcuts shortcutsAhead;
  Shortcuts shortcutsInOrder;
};

// `loop` is reducible, in LCSSA form, and is left only at its latch.
LoopPartition partitionLoop(llvm::Loop& loop, LoopFacts& facts,
                            const llvm::PostDominatorTree& postDominators);

}  // namespace heddle::compiler
