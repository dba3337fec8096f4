#include "compiler/nvptx/loop_branches.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

#include "compiler/support/address_space.h"
#include "compiler/support/budgets.h"
#include "compiler/support/short_branches.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isCheapAndHarmless(const Instruction& instruction) {
  if (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()) return false;
  // LLVM does not call the GPU's approximations speculatable, though none can trap.
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return !call->isConvergent() && call->getIntrinsicID() != Intrinsic::sqrt;
  return !is_contained({Instruction::FDiv, Instruction::FRem}, instruction.getOpcode()) &&
         isSafeToSpeculativelyExecute(&instruction);
}

bool readsGlobalMemory(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    return load != nullptr && load->isSimple() && load->getPointerAddressSpace() == kGlobalSpace;
  });
}

// Lists inner branches before the branches that enclose them.
SmallVector<BranchInst*> branchesInLoops(Function& entry) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  SmallVector<BranchInst*> branches;
  for (BasicBlock* block : post_order(&entry)) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const Loop* loop = loops.getLoopFor(block);
    if (branch && branch->isConditional() && !hasProfMD(*branch) && loop && loop->isInnermost() &&
        !loop->isLoopExiting(block) && !loop->isLoopLatch(block) &&
        any_of(loop->blocks(), readsGlobalMemory))
      branches.push_back(branch);
  }
  return branches;
}

}  // namespace

unsigned ifConvertLoopBranches(Function& entry) {
  return count_if(branchesInLoops(entry), [](BranchInst* branch) {
    return ifConvert(*branch, kMaxGpuIfConvertedSize, isCheapAndHarmless);
  });
}

}  // namespace heddle::compiler
