#include "compiler/cpu/workgroup/barrier_funnel.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Definitions will no longer dominate their uses in other blocks.
std::vector<AllocaInst*> demoteLiveValues(Function& item) {
  SmallVector<Instruction*> live;
  for (Instruction& value : instructions(item)) {
    if (!isa<AllocaInst>(value) && value.isUsedOutsideOfBlock(value.getParent()))
      live.push_back(&value);
  }

  std::vector<AllocaInst*> variables;
  for (Instruction* value : live) {
    variables.push_back(DemoteRegToStack(*value));
  }
  return variables;
}

}  // namespace

void funnelBarriers(Function& item) {
  const SmallVector<Instruction*> barriers = callsTo(Primitive::Barrier, item);
  for (Instruction* barrier : barriers) {
    barrier->getParent()->splitBasicBlock(barrier);
  }
  const std::vector<AllocaInst*> variables = demoteLiveValues(item);

  BasicBlock& entry = item.front();
  BasicBlock* start = entry.splitBasicBlock(entry.getTerminator());
  BasicBlock* dispatch = BasicBlock::Create(item.getContext(), "dispatch", &item);
  BasicBlock* funnel = BasicBlock::Create(item.getContext(), "funnel", &item);
  entry.getTerminator()->setSuccessor(0, dispatch);

  IRBuilder<> builder(funnel);
  PHINode* reached = builder.CreatePHI(builder.getInt32Ty(), barriers.size());
  builder.Insert(barriers.front()->clone());
  builder.CreateBr(dispatch);

  builder.SetInsertPoint(dispatch);
  PHINode* point = builder.CreatePHI(builder.getInt32Ty(), 2);
  point->addIncoming(builder.getInt32(0), &entry);
  point->addIncoming(reached, funnel);
  SwitchInst* choice = builder.CreateSwitch(point, start);

  for (auto [index, barrier] : enumerate(barriers)) {
    BasicBlock* resume = barrier->getParent();
    BasicBlock* arrival = resume->getSinglePredecessor();
    arrival->getTerminator()->setSuccessor(0, funnel);
    reached->addIncoming(builder.getInt32(index + 1), arrival);
    choice->addCase(builder.getInt32(index + 1), resume);
    barrier->eraseFromParent();
  }

  DominatorTree dominators(item);
  PromoteMemToReg(variables, dominators);
}

}  // namespace heddle::compiler
