#include "compiler/support/pass_faults.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/CommandLine.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isOddShuffle(const Instruction& instruction) {
  const auto* type = dyn_cast<FixedVectorType>(instruction.getType());
  return isa<ShuffleVectorInst>(instruction) && type != nullptr && type->isIntOrIntVectorTy() &&
         !isPowerOf2_32(type->getNumElements());
}

bool mayRun(StringRef pass, Any unit) {
  // It takes `a = v + v.yzz; a.x + a.y` for the sum of v's components.
  if (pass == "VectorCombinePass")
    return none_of(instructions(*any_cast<const Function*>(unit)), isOddShuffle);
  // It forwards a store to the next iteration past a narrower one.
  return pass != "LoopLoadEliminationPass";
}

// LICM rewrites the operands of a comparison, and keeps its promise that they have one sign.
void prepare(StringRef pass, Any unit) {
  if (pass != "LICMPass") return;
  for (BasicBlock* block : any_cast<const Loop*>(unit)->blocks()) {
    for (Instruction& instruction : *block) {
      if (auto* test = dyn_cast<ICmpInst>(&instruction)) test->setSameSign(false);
    }
  }
}

}  // namespace

void avoidPassFaults(PassInstrumentationCallbacks& callbacks) {
  callbacks.registerShouldRunOptionalPassCallback(mayRun);
  callbacks.registerBeforeNonSkippedPassCallback(prepare);
  // For Apple's processors, the unroller would subtract the parts of a difference from each other.
  cl::getRegisteredOptions()["unroll-add-parallel-reductions"]->addOccurrence(0, "", "false");
}

}  // namespace heddle::compiler
