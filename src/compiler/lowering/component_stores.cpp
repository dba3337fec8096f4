#include "compiler/lowering/component_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/lowering/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The load of the vector that `store` writes back in a changed form, if it does.
LoadInst* oldValueOf(StoreInst& store) {
  auto* change = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<InsertElementInst, ShuffleVectorInst>(change) || !change->hasOneUse())
    return nullptr;
  auto* load = dyn_cast<LoadInst>(change->getOperand(0));
  const bool isSameVector = load && load->getType() == change->getType() &&
                            load->getPointerOperand() == store.getPointerOperand();
  if (!isSameVector || load->getParent() != store.getParent()) return nullptr;

  const auto between = make_range(std::next(load->getIterator()), store.getIterator());
  return none_of(between, std::mem_fn(&Instruction::mayWriteToMemory)) ? load : nullptr;
}

void storeComponent(IRBuilder<>& builder, StoreInst& whole, Value* index, Value* component) {
  Type* type = component->getType();
  Value* address = builder.CreateInBoundsGEP(type, whole.getPointerOperand(), index);
  const Align alignment = std::min(whole.getAlign(), whole.getDataLayout().getABITypeAlign(type));
  builder.CreateAlignedStore(component, address, alignment, whole.isVolatile());
}

void narrow(StoreInst& store, LoadInst& old) {
  IRBuilder<> builder(&store);
  auto* change = cast<Instruction>(store.getValueOperand());
  const int count = static_cast<int>(cast<FixedVectorType>(old.getType())->getNumElements());

  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(change)) {
    for (const int index : seq(count)) {
      const int source = shuffle->getMaskValue(index);
      if (source == index || source == PoisonMaskElem) continue;
      storeComponent(builder, store, builder.getInt64(index),
                     builder.CreateExtractElement(change->getOperand(source / count),
                                                  static_cast<std::uint64_t>(source % count)));
    }
  } else {
    // An index past the last component stays within the vector.
    Value* index = builder.CreateZExtOrTrunc(change->getOperand(2), builder.getInt64Ty());
    storeComponent(builder, store, builder.CreateAnd(index, PowerOf2Ceil(count) - 1),
                   change->getOperand(1));
  }

  store.eraseFromParent();
  change->eraseFromParent();
  if (old.use_empty()) old.eraseFromParent();
}

}  // namespace

void narrowComponentStores(Module& program) {
  for (Function& function : program) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (store == nullptr || store->getPointerAddressSpace() == kPrivateSpace) continue;
      if (LoadInst* old = oldValueOf(*store)) narrow(*store, *old);
    }
  }
}

}  // namespace heddle::compiler
