#include "compiler/support/loop_anchors.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isAnchor(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == Intrinsic::sideeffect;
}

}  // namespace

void anchorLoopHeaders(Function& function) {
  if (function.isDeclaration()) return;
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* header = loop->getHeader();
    if (any_of(*header, isAnchor)) continue;
    IRBuilder<>(header, header->getFirstInsertionPt()).CreateIntrinsic(Intrinsic::sideeffect, {});
  }
}

bool hasAnchors(const Function& function) {
  return any_of(instructions(function), isAnchor);
}

void dropAnchors(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isAnchor(instruction)) instruction.eraseFromParent();
  }
}

}  // namespace heddle::compiler
