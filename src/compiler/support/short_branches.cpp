#include "compiler/support/short_branches.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns the successor of `side` if `side` can run for all lanes, or else `side` itself.
BasicBlock* beyond(BasicBlock* side, std::size_t maxSize, IsHarmless isHarmless) {
  const bool isShort = side->getSinglePredecessor() && side->getSingleSuccessor() &&
                       !hasNItemsOrMore(*side, maxSize + 2) && all_of(drop_end(*side), isHarmless);
  return isShort ? side->getSingleSuccessor() : side;
}

}  // namespace

bool ifConvert(BranchInst& branch, std::size_t maxSize, IsHarmless isHarmless) {
  BasicBlock* block = branch.getParent();
  std::array sides{branch.getSuccessor(0), branch.getSuccessor(1)};
  BasicBlock* join = beyond(sides[0], maxSize, isHarmless);
  if (sides[0] == sides[1] || join != beyond(sides[1], maxSize, isHarmless)) return false;
  // A select of pointers would hide from later analyses which buffer is accessed.
  if (any_of(join->phis(), [](const PHINode& phi) { return phi.getType()->isPointerTy(); }))
    return false;

  std::ranges::replace(sides, join, block);
  for (BasicBlock* side : sides) {
    if (side == block) continue;
    for (Instruction& instruction : make_early_inc_range(drop_end(*side))) {
      instruction.dropUBImplyingAttrsAndMetadata();
      instruction.moveBefore(branch.getIterator());
    }
  }

  IRBuilder<> builder(&branch);
  for (PHINode& phi : join->phis()) {
    Value* ifTrue = phi.removeIncomingValue(sides[0], /*DeletePHIIfEmpty=*/false);
    Value* ifFalse = phi.removeIncomingValue(sides[1], /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(
        ifTrue == ifFalse ? ifTrue : builder.CreateSelect(branch.getCondition(), ifTrue, ifFalse),
        block);
  }
  ReplaceInstWithInst(&branch, BranchInst::Create(join));
  for (BasicBlock* side : sides) {
    if (side != block) side->eraseFromParent();
  }
  // Merging lets the result be converted in turn, as one side of an outer branch.
  MergeBlockIntoPredecessor(join);
  return true;
}

}  // namespace heddle::compiler
