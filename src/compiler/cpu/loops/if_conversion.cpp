#include "compiler/cpu/loops/if_conversion.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

#include "compiler/cpu/analysis/boundary_tests.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/short_branches.h"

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
    return ifConvert(*branch, tuning.maxIfConvertedSize, isCheapAndHarmless);
  });
  if (count == 0) return 0;

  optimizer.run(function, "combine");
  normalizeControlFlow(function, optimizer);
  return count;
}

}  // namespace heddle::compiler
