#include "compiler/support/control_flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/support/optimizer.h"

namespace heddle::compiler {

using namespace llvm;

bool isIrreducible(Function& function) {
  const DominatorTree dominators(function);
  ReversePostOrderTraversal<const Function*> order(&function);
  return containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(dominators));
}

void normalizeControlFlow(Function& function, Optimizer& optimizer) {
  optimizer.run(function, "lower-switch");
  for (BasicBlock& block : function) {
    ConstantFoldTerminator(&block);
  }
  EliminateUnreachableBlocks(function);

  // Turn `unreachable` into a return, so that undefined behaviour ends only the work-item and not
  // the application.
  Type* type = function.getReturnType();
  for (BasicBlock& block : function) {
    if (!isa<UnreachableInst>(block.getTerminator())) continue;
    // A packet function returns true unless it bails out to the masked version.
    Value* result = nullptr;
    if (!type->isVoidTy())
      result = type->isIntegerTy(1) ? ConstantInt::getTrue(type) : Constant::getNullValue(type);
    ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(function.getContext(), result));
  }

  // FixIrreducible loses a phi's input if it redirects only one side of a branch, so critical edges
  // are split first.
  if (isIrreducible(function)) optimizer.run(function, "break-crit-edges,fix-irreducible");
  optimizer.run(function, "mergereturn,loop-simplify,unify-loop-exits,loop-simplify,lcssa");
}

ControlFlow::ControlFlow(Function& function) : dominators_(function), loops_(dominators_) {
  append_range(order_, ReversePostOrderTraversal(&function));
  for (auto [rank, block] : enumerate(order_)) {
    ranks_[block] = rank;
  }

  for (BasicBlock* block : reverse(order_)) {
    const auto next = llvm::successors(block);
    if (next.empty()) continue;
    reconvergence_[block] = meet(*next.begin(), *std::prev(next.end()), loops_.getLoopFor(block));
  }
}

SmallVector<BasicBlock*, 2> ControlFlow::successors(BasicBlock* node, const Loop* level) const {
  const Loop* inner = loops_.getLoopFor(node);
  if (inner == level) return SmallVector<BasicBlock*, 2>(llvm::successors(node));
  if (inner->hasNoExitBlocks()) return {};
  return {inner->getUniqueExitBlock()};
}

BasicBlock* ControlFlow::after(BasicBlock* node, const Loop* level) const {
  const Loop* inner = loops_.getLoopFor(node);
  return inner == level ? reconvergence(node) : inner->getUniqueExitBlock();
}

BasicBlock* ControlFlow::meet(BasicBlock* a, BasicBlock* b, const Loop* level) const {
  while (a != nullptr && b != nullptr && !isEnd(a, level) && !isEnd(b, level)) {
    if (a == b) return a;
    BasicBlock*& earlier = rank(a) < rank(b) ? a : b;
    earlier = after(earlier, level);
  }
  return nullptr;
}

}  // namespace heddle::compiler
