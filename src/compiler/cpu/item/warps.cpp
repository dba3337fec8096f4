#include "compiler/cpu/item/warps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/cpu/item/waiting.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {

void formWarps(llvm::Function& kernel) {
  const Traits traits = survey(kernel);
  if ((traits.usesLocalMemory || traits.ordersMemory) && !waitsForOthers(kernel))
    kernel.addFnAttr(kWarpsAttribute);
}

void orderLocalAccesses(llvm::Function& kernel) {
  if (!kernel.hasFnAttribute(kWarpsAttribute)) return;
  llvm::SetVector<llvm::Instruction*> afterStore;
  for (llvm::Instruction& instruction : instructions(kernel)) {
    auto* store = dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr || store->getPointerAddressSpace() != kLocalSpace) continue;
    store->setVolatile(true);
    afterStore.insert(store);
  }

  for (std::size_t next = 0; next < afterStore.size(); ++next) {
    llvm::Instruction* instruction = afterStore[next];
    auto* load = dyn_cast<llvm::LoadInst>(instruction);
    if (load != nullptr && load->getPointerAddressSpace() == kLocalSpace) load->setVolatile(true);
    if (instruction->isTerminator()) {
      for (llvm::BasicBlock* successor : successors(instruction)) {
        afterStore.insert(&successor->front());
      }
    } else if (primitiveOf(*instruction) != Primitive::Barrier) {
      afterStore.insert(instruction->getNextNode());
    }
  }
}

}  // namespace heddle::compiler
