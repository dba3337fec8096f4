#include "compiler/nvptx/late_joins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/optimizer.h"
#include "protocol/nvptx_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The headers of the loops around a join that a side of its fork passes on its way there.
SetVector<BasicBlock*> headersBeforeJoins(Function& entry, Optimizer& optimizer) {
  const LoopInfo loops{DominatorTree(entry)};
  SetVector<BasicBlock*> headers;
  if (loops.empty()) return headers;

  const PostDominatorTree postDominators(entry);
  for (BasicBlock* fork : optimizer.divergentForks(entry)) {
    const BasicBlock* join = postDominators.getNode(fork)->getIDom()->getBlock();
    if (join == nullptr || loops.getLoopFor(join) == nullptr) continue;

    SetVector<BasicBlock*> reached(succ_begin(fork), succ_end(fork));
    for (std::size_t next = 0; next < reached.size(); ++next) {
      BasicBlock* block = reached[next];
      if (block == join) continue;
      reached.insert_range(successors(block));
      if (loops.isLoopHeader(block) && loops.getLoopFor(block)->contains(join))
        headers.insert(block);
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
