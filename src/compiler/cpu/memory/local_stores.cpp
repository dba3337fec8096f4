#include "compiler/cpu/memory/local_stores.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/cpu/workgroup/kernel_entry.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The bytes of an array that are read, and the stores with the bytes that each writes.
struct Uses {
  ConstantRange read = ConstantRange::getEmpty(64);
  SmallVector<std::pair<StoreInst*, ConstantRange>> stores;
};

void collectUses(Value& pointer, const ConstantRange& offset, const DataLayout& layout,
                 Uses& uses) {
  const auto bytesOf = [&](Type* type) {
    return offset.add({APInt(64, 0), APInt(64, layout.getTypeStoreSize(type))});
  };
  for (User* user : pointer.users()) {
    if (auto* gep = dyn_cast<GetElementPtrInst>(user)) {
      APInt distance(64, 0);
      const bool isKnown = gep->accumulateConstantOffset(layout, distance);
      collectUses(*gep, isKnown ? offset.add(distance) : ConstantRange::getFull(64), layout, uses);
    } else if (auto* load = dyn_cast<LoadInst>(user)) {
      uses.read = uses.read.unionWith(bytesOf(load->getType()));
    } else if (auto* store = dyn_cast<StoreInst>(user);
               store && store->isSimple() && store->getValueOperand() != &pointer) {
      uses.stores.emplace_back(store, bytesOf(store->getValueOperand()->getType()));
    } else {
      uses.read = ConstantRange::getFull(64);
    }
  }
}

bool storesLocally(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  return store && store->isSimple() && store->getPointerAddressSpace() == kLocalSpace;
}

}  // namespace

unsigned dropUnreadLocalStores(Function& body) {
  unsigned count = 0;
  for (Argument& array : drop_begin(body.args(), kBodyFirstArgument)) {
    if (array.getType() != PointerType::get(body.getContext(), kLocalSpace)) continue;

    Uses uses;
    collectUses(array, APInt(64, 0), body.getDataLayout(), uses);
    for (const auto& [store, bytes] : uses.stores) {
      if (!bytes.intersectWith(uses.read).isEmptySet()) continue;
      Value* value = store->getValueOperand();
      store->eraseFromParent();
      RecursivelyDeleteTriviallyDeadInstructions(value);
      ++count;
    }
  }
  return count;
}

unsigned pairLocalCopies(Function& body) {
  unsigned count = 0;
  for (BasicBlock& block : body) {
    // These are the loads since the last write that might have changed what they read.
    SmallPtrSet<const Value*, 16> loads;
    for (Instruction& instruction : block) {
      if (storesLocally(instruction)) {
        Value* value = instruction.getOperand(0);
        if (!loads.contains(value)) continue;
        auto* load = cast<LoadInst>(value);
        load->moveBefore(instruction.getIterator());
        // Without `volatile`, instruction selection would cluster the loads again.
        load->setVolatile(true);
        cast<StoreInst>(instruction).setVolatile(true);
        ++count;
      } else if (instruction.mayWriteToMemory()) {
        loads.clear();
      } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
        if (load->getPointerAddressSpace() == kGlobalSpace && load->hasOneUse()) loads.insert(load);
      }
    }
  }
  return count;
}

}  // namespace heddle::compiler
