#include "compiler/support/signed_zeros.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace heddle::compiler {

using namespace llvm;

void keepSignsOfZeros(Function& function) {
  for (Instruction& choice : instructions(function)) {
    const auto* test = isa<SelectInst>(choice) ? dyn_cast<FCmpInst>(choice.getOperand(0)) : nullptr;
    if (test == nullptr || !choice.getType()->isFPOrFPVectorTy() || choice.hasNoSignedZeros())
      continue;
    for (const unsigned arm : {1, 2}) {
      Value* value = choice.getOperand(arm);
      const auto* other = dyn_cast<Constant>(choice.getOperand(3 - arm));
      if (other != nullptr && !other->isFiniteNonZeroFP() &&
          is_contained(test->operand_values(), value))
        choice.setOperand(arm, IRBuilder<>(&choice).CreateFreeze(value));
    }
  }
}

}  // namespace heddle::compiler
