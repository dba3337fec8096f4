#include "compiler/cpu/memory/local_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler {

using namespace llvm;

unsigned unlockLocalAtomics(Function& function) {
  unsigned count = 0;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (update->getPointerAddressSpace() == kLocalSpace) count += lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == kLocalSpace)
        count += lowerAtomicCmpXchgInst(exchange);
    }
  }
  return count;
}

}  // namespace heddle::compiler
