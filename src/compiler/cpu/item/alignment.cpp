#include "compiler/cpu/item/alignment.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::compiler {

using namespace llvm;

void forgetAlignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    // A streaming store runs only after its alignment has been tested.
    const bool isKnown =
        instruction.isAtomic() || instruction.hasMetadata(LLVMContext::MD_nontemporal);
    if (isa<LoadInst, StoreInst>(instruction) && !isKnown) {
      setLoadStoreAlignment(&instruction, Align());
    }
    if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) block->setDestAlignment(Align());
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copy->setSourceAlignment(Align());
  }
}

Value* alignUp(IRBuilder<>& builder, Value* pointer, Align alignment) {
  if (slackFor(alignment) == 0) return pointer;
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return builder.CreatePtrAdd(pointer,
                              builder.CreateAnd(builder.CreateNeg(address), alignment.value() - 1));
}

}  // namespace heddle::compiler
