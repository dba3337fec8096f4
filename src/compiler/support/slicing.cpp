#include "compiler/support/slicing.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

using namespace llvm;

Slice sliceControlOf(ArrayRef<BasicBlock*> blocks, PostDominatorTree& postDominators,
                     const Loop* scope) {
  Slice slice;
  SmallPtrSet<BasicBlock*, 8> pending(blocks.begin(), blocks.end());
  for (std::size_t next = 0; !pending.empty();) {
    // A block is control dependent on the blocks of its post-dominance frontier.
    ReverseIDFCalculator frontier(postDominators);
    frontier.setDefiningBlocks(pending);
    SmallVector<BasicBlock*> deciders;
    frontier.calculate(deciders);
    pending.clear();
    for (const BasicBlock* decider : deciders) {
      slice.insert(decider->getTerminator());
    }

    for (; next < slice.size(); ++next) {
      const auto* instruction = dyn_cast<Instruction>(slice[next]);
      if (instruction == nullptr || (scope != nullptr && !scope->contains(instruction))) continue;
      slice.insert_range(instruction->operand_values());
      if (const auto* phi = dyn_cast<PHINode>(instruction)) pending.insert_range(phi->blocks());
    }
  }
  return slice;
}

}  // namespace heddle::compiler
