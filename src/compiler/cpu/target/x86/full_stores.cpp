#include "compiler/cpu/target/x86/full_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/budgets.h"

namespace heddle::compiler {

using namespace llvm;

unsigned versionMaskedStores(Function& function) {
  enum Operand : std::uint8_t { kValue, kPointer, kMask };
  SmallVector<IntrinsicInst*> stores;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && call->getIntrinsicID() == Intrinsic::masked_store &&
        !isa<Constant>(call->getArgOperand(kMask)))
      stores.push_back(call);
  }

  if (stores.size() > kMaxVersionedStores) return 0;

  for (IntrinsicInst* store : stores) {
    IRBuilder<> builder(store);
    Value* mask = store->getArgOperand(kMask);
    Type* type = builder.getIntNTy(cast<FixedVectorType>(mask->getType())->getNumElements());
    Value* isFull = builder.CreateICmpEQ(builder.CreateFreeze(builder.CreateBitCast(mask, type)),
                                         Constant::getAllOnesValue(type));

    Instruction* full = nullptr;
    Instruction* partial = nullptr;
    SplitBlockAndInsertIfThenElse(isFull, store->getIterator(), &full, &partial,
                                  MDBuilder(function.getContext()).createBranchWeights(3, 1));
    store->moveBefore(partial->getIterator());
    builder.SetInsertPoint(full);
    builder.CreateAlignedStore(store->getArgOperand(kValue), store->getArgOperand(kPointer),
                               Align());
  }
  return stores.size();
}

}  // namespace heddle::compiler
