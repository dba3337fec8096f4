#include "compiler/cpu/loops/if_conversion.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/analysis/boundary_tests.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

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

// Returns the successor of `side` if `side` can run for all lanes, or else `side` itself.
BasicBlock* beyond(BasicBlock* side, std::size_t maxSize) {
  const bool isShort = side->getSinglePredecessor() && side->getSingleSuccessor() &&
                       !hasNItemsOrMore(*side, maxSize + 2) &&
                       all_of(drop_end(*side), isCheapAndHarmless);
  return isShort ? side->getSingleSuccessor() : side;
}

bool ifConvert(BranchInst& branch, std::size_t maxSize) {
  BasicBlock* block = branch.getParent();
  std::array sides{branch.getSuccessor(0), branch.getSuccessor(1)};
  BasicBlock* join = beyond(sides[0], maxSize);
  if (sides[0] == sides[1] || join != beyond(sides[1], maxSize)) return false;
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

// Lists inner branches before the branches that enclose them.
SmallVector<BranchInst*> branchesOnData(Function& function, const WorkItem& item,
                                        const PacketLayout& packet) {
  const ControlFlow flow(function);
  const ShapeAnalysis shapes(function, flow, packet.simd, parameterShapes(item, packet));
  SmallVector<BranchInst*> branches;
  for (BasicBlock* block : reverse(flow.order())) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || branch->isUnconditional() || hasProfMD(*branch)) continue;
    const Loop* loop = flow.loops().getLoopFor(block);
    const bool leavesLoop = loop && loop->isLoopExiting(block);
    if (!leavesLoop && !isBoundaryTest(branch->getCondition(), shapes)) branches.push_back(branch);
  }
  return branches;
}

}  // namespace

unsigned ifConvertShortBranches(Function& function, const WorkItem& item,
                                const PacketLayout& packet, const Tuning& tuning,
                                Optimizer& optimizer) {
  const unsigned count = count_if(branchesOnData(function, item, packet), [&](BranchInst* branch) {
    return ifConvert(*branch, tuning.maxIfConvertedSize);
  });
  if (count == 0) return 0;

  optimizer.run(function, "combine");
  normalizeControlFlow(function, optimizer);
  return count;
}

}  // namespace heddle::compiler
