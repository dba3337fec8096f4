#include "compiler/backend/lane_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isVariableExtraction(const Instruction& instruction) {
  const auto* extraction = dyn_cast<ExtractElementInst>(&instruction);
  return extraction && !isa<Constant>(extraction->getIndexOperand()) &&
         !extraction->getType()->isIntegerTy(1);
}

void readFromMemory(ExtractElementInst& extraction, BasicBlock& beforeLoop) {
  Value* vector = extraction.getVectorOperand();
  const unsigned length = cast<FixedVectorType>(vector->getType())->getNumElements();
  auto* copy = new AllocaInst(vector->getType(), 0, "", extraction.getFunction()->front().begin());
  IRBuilder<> builder(beforeLoop.getTerminator());
  builder.CreateStore(vector, copy);

  // An index out of range spoils the result, but must not stray.
  builder.SetInsertPoint(&extraction);
  Value* index = builder.CreateZExt(extraction.getIndexOperand(), builder.getInt64Ty());
  index = builder.CreateURem(index, builder.getInt64(length));
  Type* element = extraction.getType();
  extraction.replaceAllUsesWith(
      builder.CreateLoad(element, builder.CreateGEP(element, copy, index)));
  extraction.eraseFromParent();
}

}  // namespace

void storeVectorsBeforeLoops(Function& function) {
  if (none_of(instructions(function), isVariableExtraction)) return;

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isVariableExtraction(instruction)) continue;
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (loop && loop->getLoopPredecessor() && loop->isLoopInvariant(instruction.getOperand(0))) {
      readFromMemory(cast<ExtractElementInst>(instruction), *loop->getLoopPredecessor());
    }
  }
}

}  // namespace heddle::compiler
