// The legality test of loop distribution: divides the body of a loop into what may run ahead for a
// batch of iterations, and what must keep its order.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/analysis/lookahead.h"

namespace llvm {
class PostDominatorTree;
}

namespace heddle::compiler {

// Branches whose sides become empty, each with the block where those sides meet again.
using Shortcuts = llvm::MapVector<llvm::BasicBlock*, llvm::BasicBlock*>;

// Each instruction of the loop is in one of three sets, except for jumps and the latch's branch.
struct LoopPartition {
  // What has effects, or depends on earlier iterations through an operand, memory or a branch.
  llvm::SetVector<llvm::Instruction*> ordered;
  // Induction variables, and the indices and addresses close to them. Both parts compute these.
  llvm::SetVector<llvm::Instruction*> repeated;
  // The rest. An inner loop is ahead or ordered as a whole.
  llvm::SetVector<llvm::Instruction*> ahead;

  // The values from ahead that the ordered part uses, or the code after the loop.
  llvm::SetVector<llvm::Instruction*> results;
  llvm::MapVector<llvm::PHINode*, InductionVariable> inductions;
  Shortcuts shortcutsAhead;
  Shortcuts shortcutsInOrder;
};

// For code that runs ahead only where the loop would have run it. `loop` is reducible, in
// simplified and LCSSA form, and is left only at its latch.
LoopPartition partitionLoop(llvm::Loop& loop, LoopFacts& facts,
                            const llvm::PostDominatorTree& postDominators);

// For code that runs ahead without branches, and perhaps past the loop's end. So it must not trap,
// and its loads are strided ones from the header, which the caller keeps within readable memory.
// `loop` may have any exits. The partition has no results or shortcuts.
LoopPartition partitionLoopSpeculatively(llvm::Loop& loop, LoopFacts& facts);

}  // namespace heddle::compiler
