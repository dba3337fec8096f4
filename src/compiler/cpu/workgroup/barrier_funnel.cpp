#include "compiler/cpu/workgroup/barrier_funnel.h"

#include <llvm/Analysis/LoopInfo.h>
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
std::vector<AllocaInst*> demoteLiveValues(Function& item, const LoopInfo& loops) {
  std::vector<AllocaInst*> variables;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      if (AllocaInst* variable = DemotePHIToStack(&phi)) variables.push_back(variable);
    }
  }

  SmallVector<Instruction*> live;
  for (Instruction& value : instructions(item)) {
    if (!isa<AllocaInst>(value) && value.isUsedOutsideOfBlock(value.getParent()))
      live.push_back(&value);
  }
  for (Instruction* value : live) {
    variables.push_back(DemoteRegToStack(*value));
  }
  return variables;
}

// Leads all edges into `block` through a switch on `point`, which has no cases yet.
SwitchInst* gateBefore(BasicBlock& block, AllocaInst& point) {
  IRBuilder<> builder(BasicBlock::Create(block.getContext(), "gate", block.getParent(), &block));
  for (BasicBlock* from : to_vector(predecessors(&block))) {
    from->getTerminator()->replaceSuccessorWith(&block, builder.GetInsertBlock());
  }
  return builder.CreateSwitch(builder.CreateLoad(point.getAllocatedType(), &point), &block);
}

}  // namespace

void funnelBarriers(Function& item) {
  const SmallVector<Instruction*> barriers = callsTo(Primitive::Barrier, item);
  for (Instruction* barrier : barriers) {
    barrier->getParent()->splitBasicBlock(barrier);
  }
  BasicBlock& entry = item.front();
  BasicBlock* start = entry.splitBasicBlock(entry.getTerminator());
  const LoopInfo loops{DominatorTree(item)};
  std::vector<AllocaInst*> variables = demoteLiveValues(item, loops);

  // The number of the barrier that is being passed, and otherwise 0.
  IRBuilder<> builder(entry.getTerminator());
  AllocaInst* point = variables.emplace_back(builder.CreateAlloca(builder.getInt32Ty()));
  builder.CreateStore(builder.getInt32(0), point);

  DenseMap<const Loop*, SwitchInst*> gates{{nullptr, gateBefore(*start, *point)}};
  builder.SetInsertPoint(BasicBlock::Create(item.getContext(), "funnel", &item));
  builder.Insert(barriers.front()->clone());
  BasicBlock* funnel = builder.CreateBr(gates[nullptr]->getParent())->getParent();

  for (auto [index, barrier] : enumerate(barriers)) {
    ConstantInt* number = builder.getInt32(index + 1);
    BasicBlock* next = barrier->getParent();
    Instruction* arrival = next->getSinglePredecessor()->getTerminator();
    IRBuilder<>(arrival).CreateStore(number, point);
    arrival->setSuccessor(0, funnel);
    IRBuilder<>(barrier).CreateStore(builder.getInt32(0), point);
    barrier->eraseFromParent();

    for (const Loop* loop = loops.getLoopFor(next); loop != nullptr; loop = loop->getParentLoop()) {
      SwitchInst*& gate = gates[loop];
      if (gate == nullptr) gate = gateBefore(*loop->getHeader(), *point);
      gate->addCase(number, next);
      next = gate->getParent();
    }
    gates[nullptr]->addCase(number, next);
  }

  DominatorTree dominators(item);
  PromoteMemToReg(variables, dominators);
}

}  // namespace heddle::compiler
