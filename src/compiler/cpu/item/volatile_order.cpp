#include "compiler/cpu/item/volatile_order.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

void fence(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || !access.isVolatile() ||
      !is_contained({kGlobalSpace, kGenericSpace}, getLoadStoreAddressSpace(&access)))
    return;
  const bool isLoad = isa<LoadInst>(access);
  Instruction* neighbour = isLoad ? access.getNextNode() : access.getPrevNode();
  const AtomicOrdering order = isLoad ? AtomicOrdering::Acquire : AtomicOrdering::Release;
  // Kernels may share a callee.
  if (const auto* known = dyn_cast_or_null<FenceInst>(neighbour);
      known != nullptr && known->getOrdering() == order &&
      known->getSyncScopeID() == SyncScope::System)
    return;
  IRBuilder<>(isLoad ? neighbour : &access).CreateFence(order);
}

}  // namespace

void fenceVolatileAccesses(Function& kernel) {
  for_each(instructions(kernel), fence);
  for (Function* callee : realCallees(kernel)) {
    for_each(instructions(*callee), fence);
  }
}

}  // namespace heddle::compiler
