#include "compiler/nvptx/late_joins.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/optimizer.h"
#include "protocol/nvptx_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool onlyReturns(const BasicBlock& block) {
  const auto first = block.getFirstNonPHIOrDbg();
  const BasicBlock* next = block.getSingleSuccessor();
  return first->isTerminator() &&
         (succ_empty(&block) || (next != nullptr && succ_empty(next) && onlyReturns(*next)));
}

// Whether an iteration may end without passing `block`.
bool mayBypass(const Cycle& cycle, const BasicBlock* block) {
  SetVector<const BasicBlock*> reached;
  reached.insert(cycle.getHeader());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == block) continue;
    for (const BasicBlock* successor : successors(reached[next])) {
      if (successor == cycle.getHeader()) return true;
      if (cycle.contains(successor)) reached.insert(successor);
    }
  }
  return false;
}

// Whether a lane may go round the loop and bypass all its exits. The assembler does not
// count a return as an exit.
bool mayJoinLate(const Cycle& cycle, ArrayRef<BasicBlock*> divergentForks) {
  const auto isInside = [&](const BasicBlock* block) { return cycle.contains(block); };
  bool hasRareExit = false;
  for (const BasicBlock* block : cycle.blocks()) {
    for (const BasicBlock* successor : successors(block)) {
      if (isInside(successor)) continue;
      const bool isBypassed = mayBypass(cycle, block);
      if (!isBypassed && !onlyReturns(*successor)) return false;
      hasRareExit |= isBypassed;
    }
  }
  return hasRareExit && any_of(divergentForks, [&](const BasicBlock* fork) {
           return isInside(fork) && count_if(successors(fork), isInside) > 1;
         });
}

SmallVector<BasicBlock*> headersBeforeJoins(Function& entry, Optimizer& optimizer) {
  CycleInfo cycles;
  cycles.compute(entry);
  SmallVector<BasicBlock*> headers;
  if (cycles.toplevel_cycles().empty()) return headers;

  const auto forks = to_vector(optimizer.divergentForks(entry));
  for (const Cycle* outermost : cycles.toplevel_cycles()) {
    for (const Cycle* cycle : depth_first(outermost)) {
      if (mayJoinLate(*cycle, forks)) headers.push_back(cycle->getHeader());
    }
  }
  return headers;
}

}  // namespace

void avoidLateJoins(Function& entry, Optimizer& optimizer) {
  IRBuilder<> builder(entry.getContext());
  for (BasicBlock* header : headersBeforeJoins(entry, optimizer)) {
    builder.SetInsertPointPastAllocas(&entry);
    Value* field = builder.CreateInBoundsPtrAdd(entry.getArg(0),
                                                builder.getInt64(offsetof(HeddleGrid, dimensions)));
    Value* never =
        builder.CreateICmpUGT(builder.CreateLoad(builder.getInt32Ty(), field), builder.getInt32(3));
    ReplaceInstWithInst(
        SplitBlockAndInsertIfThen(never, header->getFirstInsertionPt(), /*Unreachable=*/true),
        ReturnInst::Create(entry.getContext()));
  }
}

}  // namespace heddle::compiler
