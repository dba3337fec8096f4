#include "compiler/lowering/alignment.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::compiler {

using namespace llvm;

void forgetAlignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
      setLoadStoreAlignment(&instruction, Align());
    }
    if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) block->setDestAlignment(Align());
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copy->setSourceAlignment(Align());
  }
}

}  // namespace heddle::compiler
