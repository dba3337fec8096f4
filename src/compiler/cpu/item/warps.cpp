#include "compiler/cpu/item/warps.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/cpu/item/waiting.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {

void formWarps(llvm::Function& kernel) {
  const Traits traits = survey(kernel);
  if ((traits.usesLocalMemory || traits.ordersMemory) && !waitsForOthers(kernel))
    kernel.addFnAttr(kWarpsAttribute);
}

void orderLocalAccesses(llvm::Function& kernel) {
  if (!kernel.hasFnAttribute(kWarpsAttribute)) return;
  for (llvm::Instruction& access : instructions(kernel)) {
    if (!isa<llvm::LoadInst, llvm::StoreInst>(access) ||
        getLoadStoreAddressSpace(&access) != kLocalSpace)
      continue;
    if (auto* load = dyn_cast<llvm::LoadInst>(&access)) load->setVolatile(true);
    if (auto* store = dyn_cast<llvm::StoreInst>(&access)) store->setVolatile(true);
  }
}

}  // namespace heddle::compiler
