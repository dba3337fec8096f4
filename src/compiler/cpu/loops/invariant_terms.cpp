#include "compiler/cpu/loops/invariant_terms.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isVectorAddition(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Add && instruction.getType()->isVectorTy();
}

bool isPartialSum(const Instruction& instruction) {
  if (!isVectorAddition(instruction) || !instruction.hasOneUse()) return false;
  const Instruction* user = instruction.user_back();
  return isVectorAddition(*user) && user->getParent() == instruction.getParent();
}

bool regroup(Instruction& sum, const Loop& loop, Instruction& beforeLoop) {
  SmallVector<Instruction*> additions{&sum};
  SmallVector<Use*> invariants;
  for (std::size_t next = 0; next < additions.size(); ++next) {
    if (loop.hasLoopInvariantOperands(additions[next])) return false;
    for (Use& term : additions[next]->operands()) {
      if (loop.isLoopInvariant(term)) {
        invariants.push_back(&term);
      } else if (auto* inner = cast<Instruction>(term); isPartialSum(*inner)) {
        additions.push_back(inner);
      }
    }
  }
  if (invariants.size() < 2) return false;

  for (Instruction* addition : additions) {
    addition->dropPoisonGeneratingFlags();
  }
  // Their total replaces the deepest invariant term, so no dependence chain gets longer.
  Use& kept = *invariants.pop_back_val();
  for (const Use* term : invariants) {
    auto* addition = cast<Instruction>(term->getUser());
    kept.set(IRBuilder<>(&beforeLoop).CreateAdd(kept, *term));
    addition->replaceAllUsesWith(addition->getOperand(1 - term->getOperandNo()));
    addition->eraseFromParent();
  }
  return true;
}

}  // namespace

unsigned hoistInvariantTerms(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  unsigned count = 0;
  for (BasicBlock& block : function) {
    const Loop* loop = loops.getLoopFor(&block);
    if (loop == nullptr) continue;

    Instruction& beforeLoop =
        *dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator();
    for (Instruction& sum : make_early_inc_range(block)) {
      if (isVectorAddition(sum) && !isPartialSum(sum) && regroup(sum, *loop, beforeLoop)) ++count;
    }
  }
  return count;
}

}  // namespace heddle::compiler
