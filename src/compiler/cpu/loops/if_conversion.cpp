#include "compiler/cpu/loops/if_conversion.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/loops/boundary_versioning.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::size_t kLongestSide = 10;

bool isCheapAndHarmless(const Instruction& instruction) {
  if (instruction.isIntDivRem() ||
      is_contained({Instruction::FDiv, Instruction::FRem}, instruction.getOpcode()))
    return false;
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool isPlainCall =
      call && (isa<MinMaxIntrinsic>(call) ||
               is_contained({Intrinsic::fma, Intrinsic::fabs, Intrinsic::abs, Intrinsic::fshl},
                            call->getIntrinsicID()));
  return isPlainCall ||
         isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(instruction);
}

// The block after `side` if that can be run for all lanes, or else `side` itself.
BasicBlock* beyond(BasicBlock* side) {
  const bool isShort = side->getSinglePredecessor() && side->getSingleSuccessor() &&
                       !hasNItemsOrMore(*side, kLongestSide + 2) &&
                       all_of(drop_end(*side), isCheapAndHarmless);
  return isShort ? side->getSingleSuccessor() : side;
}

bool ifConvert(BranchInst& branch) {
  BasicBlock* block = branch.getParent();
  std::array sides{branch.getSuccessor(0), branch.getSuccessor(1)};
  BasicBlock* join = beyond(sides[0]);
  if (sides[0] == sides[1] || join != beyond(sides[1])) return false;
  // Which buffer a pointer lies in must stay plain to see.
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
  // So that it may be the side of an outer branch.
  MergeBlockIntoPredecessor(join);
  return true;
}

}  // namespace

unsigned ifConvertShortBranches(const ControlFlow& flow, const ShapeAnalysis& shapes) {
  SmallVector<BranchInst*> branches;
  for (BasicBlock* block : reverse(flow.order())) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || branch->isUnconditional() || hasProfMD(*branch)) continue;
    const Loop* loop = flow.loops().getLoopFor(block);
    const bool leavesLoop = loop && loop->isLoopExiting(block);
    if (!leavesLoop && !isBoundaryTest(branch->getCondition(), shapes)) branches.push_back(branch);
  }
  return count_if(branches, [](BranchInst* branch) { return ifConvert(*branch); });
}

}  // namespace heddle::compiler
