#include "compiler/lowering/component_accesses.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <utility>

#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

int countOf(const Value& vector) {
  return static_cast<int>(cast<FixedVectorType>(vector.getType())->getNumElements());
}

// Returns the vector loads or stores of memory that other work-items can write.
// Integers of odd widths are packed in a vector.
bool hasAddressableComponents(const Instruction& access) {
  Type* component = getLoadStoreType(&access)->getScalarType();
  const DataLayout& layout = access.getDataLayout();
  return layout.getTypeSizeInBits(component) == layout.getTypeAllocSizeInBits(component);
}

template <typename Access>
SmallVector<Access*> sharedVectorAccesses(Module& module) {
  SmallVector<Access*> accesses;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* access = dyn_cast<Access>(&instruction);
      if (access && getLoadStoreType(access)->isVectorTy() && hasAddressableComponents(*access) &&
          !is_contained({kPrivateSpace, kConstantSpace}, access->getPointerAddressSpace()))
        accesses.push_back(access);
    }
  }
  return accesses;
}

bool followsWithNoStore(const LoadInst& load, const Instruction& later) {
  return load.getParent() == later.getParent() &&
         none_of(make_range(std::next(load.getIterator()), later.getIterator()),
                 std::mem_fn(&Instruction::mayWriteToMemory));
}

// Writes accesses to single components of the vector that `whole` loads or stores.
class Components {
 public:
  Components(Instruction& whole, Instruction& place)
      : builder_(&place), whole_(whole), vector_(cast<FixedVectorType>(getLoadStoreType(&whole))) {}

  IRBuilder<>& builder() { return builder_; }

  Value* load(Value* index) {
    return builder_.CreateAlignedLoad(vector_->getElementType(), address(index), alignment(index),
                                      whole_.isVolatile());
  }

  void store(Value* index, Value* component) {
    builder_.CreateAlignedStore(component, address(index), alignment(index), whole_.isVolatile());
  }

 private:
  // Keeps as much of the vector's alignment as it can, because checked mode tests it.
  Align alignment(const Value* index) const {
    const auto* known = dyn_cast<ConstantInt>(index);
    const std::uint64_t size = whole_.getDataLayout().getTypeAllocSize(vector_->getElementType());
    return commonAlignment(getLoadStoreAlignment(&whole_),
                           known ? known->getZExtValue() * size : size);
  }

  // An index past the last component stays within the vector.
  Value* address(Value* index) {
    index = builder_.CreateAnd(builder_.CreateZExtOrTrunc(index, builder_.getInt64Ty()),
                               PowerOf2Ceil(vector_->getNumElements()) - 1);
    return builder_.CreateInBoundsGEP(vector_->getElementType(),
                                      getLoadStorePointerOperand(&whole_), index);
  }

  IRBuilder<> builder_;
  Instruction& whole_;
  FixedVectorType* vector_;
};

// Whether `store` writes back a vector that it has just loaded, with some components changed.
bool isUpdate(StoreInst& store) {
  auto* change = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<InsertElementInst, ShuffleVectorInst>(change) || !change->hasOneUse())
    return false;
  auto* load = dyn_cast<LoadInst>(change->getOperand(0));
  return load && load->getType() == change->getType() &&
         load->getPointerOperand() == store.getPointerOperand() && followsWithNoStore(*load, store);
}

void narrowUpdate(StoreInst& store) {
  Components components(store, store);
  IRBuilder<>& builder = components.builder();
  auto* change = cast<Instruction>(store.getValueOperand());
  auto* old = cast<LoadInst>(change->getOperand(0));

  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(change)) {
    const int count = countOf(*old);
    for (const int index : seq(count)) {
      const int source = shuffle->getMaskValue(index);
      if (source == index || source == PoisonMaskElem) continue;
      components.store(builder.getInt64(index),
                       builder.CreateExtractElement(change->getOperand(source / count),
                                                    builder.getInt64(source % count)));
    }
  } else {
    components.store(change->getOperand(2), change->getOperand(1));
  }

  store.eraseFromParent();
  change->eraseFromParent();
  if (old->use_empty()) old->eraseFromParent();
}

// A `v[i]` or `v.hi[i]`. A vector of three has a shuffle too, since Clang loads it as one of four.
struct Subscript {
  SmallVector<ShuffleVectorInst*> swizzles;
  ExtractElementInst* element = nullptr;
};

// Nothing unless a subscript is the only use of `load`.
std::optional<Subscript> subscriptOf(LoadInst& load) {
  Subscript subscript;
  for (Value* vector = &load; vector->hasOneUse(); vector = subscript.swizzles.back()) {
    subscript.element = dyn_cast<ExtractElementInst>(vector->user_back());
    if (subscript.element != nullptr) return subscript;

    auto* swizzle = dyn_cast<ShuffleVectorInst>(vector->user_back());
    if (swizzle == nullptr || !isa<UndefValue>(swizzle->getOperand(1))) break;
    subscript.swizzles.push_back(swizzle);
  }
  return std::nullopt;
}

// Computes which component of the loaded vector the subscript names.
Value* componentOf(const Subscript& subscript, IRBuilder<>& builder) {
  Value* index = subscript.element->getIndexOperand();
  for (const ShuffleVectorInst* swizzle : reverse(subscript.swizzles)) {
    if (swizzle->isIdentityWithExtract()) continue;
    index = builder.CreateFreeze(
        builder.CreateExtractElement(swizzle->getShuffleMaskForBitcode(), index));
  }
  return index;
}

SmallBitVector usedComponents(const LoadInst& load) {
  const int count = countOf(load);
  SmallBitVector used(count);
  for (const Use& use : load.uses()) {
    const auto* element = dyn_cast<ExtractElementInst>(use.getUser());
    const auto* index = element ? dyn_cast<ConstantInt>(element->getIndexOperand()) : nullptr;
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(use.getUser())) {
      for (const int source : shuffle->getShuffleMask()) {
        if (source != PoisonMaskElem && std::cmp_equal(source / count, use.getOperandNo()))
          used.set(source % count);
      }
    } else if (index && index->getValue().ult(count)) {
      used.set(index->getZExtValue());
    } else {
      used.set();
    }
  }
  return used;
}

void narrowLoad(LoadInst& load) {
  const std::optional<Subscript> subscript = subscriptOf(load);
  if (subscript && followsWithNoStore(load, *subscript->element)) {
    Components components(load, *subscript->element);
    subscript->element->replaceAllUsesWith(
        components.load(componentOf(*subscript, components.builder())));
    load.replaceAllUsesWith(PoisonValue::get(load.getType()));
    load.eraseFromParent();
    subscript->element->eraseFromParent();
    return;
  }

  const SmallBitVector used = usedComponents(load);
  if (used.all() || used.none()) return;
  Components components(load, load);
  IRBuilder<>& builder = components.builder();
  Value* vector = Constant::getNullValue(load.getType());
  for (const unsigned index : used.set_bits()) {
    vector = builder.CreateInsertElement(vector, components.load(builder.getInt64(index)), index);
  }
  load.replaceAllUsesWith(vector);
  load.eraseFromParent();
}

}  // namespace

void narrowComponentAccesses(Module& program) {
  for (StoreInst* store : sharedVectorAccesses<StoreInst>(program)) {
    if (isUpdate(*store)) narrowUpdate(*store);
  }
  for (LoadInst* load : sharedVectorAccesses<LoadInst>(program)) {
    narrowLoad(*load);
  }
}

void loadAfterSubscripts(Module& module) {
  for (LoadInst* load : sharedVectorAccesses<LoadInst>(module)) {
    const std::optional<Subscript> subscript = subscriptOf(*load);
    if (!subscript || isa<Constant>(subscript->element->getIndexOperand())) continue;
    load->moveBefore(subscript->element->getIterator());
    for (Instruction* swizzle : subscript->swizzles) {
      swizzle->moveBefore(subscript->element->getIterator());
    }
  }
}

}  // namespace heddle::compiler
