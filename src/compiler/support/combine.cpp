#include "compiler/support/combine.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>

namespace heddle::compiler {

using namespace llvm;

PreservedAnalyses CombinePass::run(Function& function, FunctionAnalysisManager& analyses) {
  SmallVector<WeakVH> secondUsers;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<IntrinsicInst>(&instruction);
    if (load == nullptr || load->getIntrinsicID() != Intrinsic::masked_load) continue;
    secondUsers.emplace_back(
        IRBuilder<>(load->getNextNode()).CreateIntrinsic(Intrinsic::fake_use, {load}));
  }

  PreservedAnalyses preserved = InstCombinePass().run(function, analyses);
  for (Value* user : secondUsers) {
    if (user != nullptr) cast<Instruction>(user)->eraseFromParent();
  }
  return preserved;
}

}  // namespace heddle::compiler
