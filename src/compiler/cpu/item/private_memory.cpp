#include "compiler/cpu/item/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/item/alignment.h"
#include "compiler/cpu/item/block_copies.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/support/build_error.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

std::uint64_t sizeOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

// A variable with all the pointers into it.
class Variable {
 public:
  explicit Variable(AllocaInst& storage) : storage_(storage), builder_(storage.getContext()) {
    pointers_.insert(&storage);
    // follow() appends to the list during this loop.
    for (std::size_t next = 0; next < pointers_.size();) {
      for (Use& use : pointers_[next++]->uses()) {
        follow(use);
      }
    }
    isContained_ &=
        all_of(pointers_, [&](Instruction* pointer) { return isOwn(*pointer); }) &&
        all_of(comparisons_, [&](Instruction* comparison) { return isOwn(*comparison); });
  }

  // Returns the unit of interleaving in bytes, or 0 if the variable cannot be interleaved.
  std::uint64_t granule(const BlockPieces& pieces) const {
    // Take the narrowest access of at least four bytes, or else the widest one. A narrower access
    // falls within one granule, while a wider one must be split.
    std::uint64_t granule = 0;
    for (const Instruction* access : accesses_) {
      const std::uint64_t size = sizeOf(*access);
      if (pieces.contains(access)) continue;
      granule = granule < 4 || size < 4 ? std::max(granule, size) : std::min(granule, size);
    }
    if (granule == 0) granule = 4;

    const bool fits = all_of(accesses_, [&](const Instruction* access) {
      const Type* type = getLoadStoreType(access);
      const std::uint64_t size = sizeOf(*access);
      return (type->isPointerTy() || type->getPrimitiveSizeInBits() == size * 8) &&
             isPowerOf2_64(size) && !access->isAtomic() &&
             getLoadStoreAlignment(access).value() >= std::min(size, granule);
    });
    return isContained_ && fits ? granule : 0;
  }

  // `start` is the address of this work-item's first granule.
  void interleave(Value* start, std::uint64_t granule, unsigned slots) {
    for (Instruction* access : accesses_) {
      Value* offset = offsetOf(getLoadStorePointerOperand(access));
      builder_.SetInsertPoint(access);
      if (sizeOf(*access) < granule) {
        Value* whole =
            builder_.CreateMul(builder_.CreateAnd(offset, -granule), builder_.getInt64(slots));
        offset = builder_.CreateAdd(whole, builder_.CreateAnd(offset, granule - 1));
      } else {
        offset = builder_.CreateMul(offset, builder_.getInt64(slots));
      }
      rewrite(*access, builder_.CreatePtrAdd(start, offset), granule, granule * slots);
    }

    for (ICmpInst* comparison : comparisons_) {
      Value* a = offsetOf(comparison->getOperand(0));
      Value* b = offsetOf(comparison->getOperand(1));
      builder_.SetInsertPoint(comparison);
      comparison->replaceAllUsesWith(builder_.CreateICmp(comparison->getSignedPredicate(), a, b));
      comparison->eraseFromParent();
    }
    for (Instruction* pointer : pointers_) {
      pointer->replaceAllUsesWith(PoisonValue::get(pointer->getType()));
      pointer->eraseFromParent();
    }
  }

 private:
  void follow(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
      pointers_.insert(user);
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      accesses_.push_back(user);
    } else if (auto* comparison = dyn_cast<ICmpInst>(user)) {
      comparisons_.insert(comparison);
    } else {
      isContained_ = false;
    }
  }

  bool isOwn(const Instruction& user) const {
    return all_of(user.operands(), [&](Value* operand) {
      if (!operand->getType()->isPtrOrPtrVectorTy() || isa<UndefValue>(operand)) return true;
      return isa<Instruction>(operand) && pointers_.contains(cast<Instruction>(operand));
    });
  }

  // Returns the pointer's offset in bytes, as if the variable were not interleaved.
  Value* offsetOf(Value* pointer) {
    if (pointer == &storage_ || isa<UndefValue>(pointer)) return builder_.getInt64(0);
    if (Value* known = offsets_.lookup(pointer)) return known;

    auto* instruction = cast<Instruction>(pointer);
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      auto* offset = PHINode::Create(builder_.getInt64Ty(), 2, "", phi->getIterator());
      offsets_[pointer] = offset;
      for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
        offset->addIncoming(offsetOf(value), block);
      }
      return offset;
    }

    const bool isSelect = isa<SelectInst>(pointer);
    Value* offset = offsetOf(instruction->getOperand(isSelect ? 1 : 0));
    Value* other = isSelect ? offsetOf(instruction->getOperand(2)) : nullptr;
    builder_.SetInsertPoint(instruction);
    if (isSelect) offset = builder_.CreateSelect(instruction->getOperand(0), offset, other);
    if (isa<GetElementPtrInst>(pointer)) {
      offset = builder_.CreateAdd(
          emitGEPOffset(&builder_, instruction->getDataLayout(), instruction), offset);
    }
    return offsets_[pointer] = offset;
  }

  // Splits an access that spans several granules, which are now `stride` bytes apart.
  void rewrite(Instruction& access, Value* address, std::uint64_t granule, std::uint64_t stride) {
    Type* type = getLoadStoreType(&access);
    const std::uint64_t size = sizeOf(access);
    Type* integer = builder_.getIntNTy(size * 8);
    Type* piece = size > granule ? builder_.getIntNTy(granule * 8) : type;
    auto* store = dyn_cast<StoreInst>(&access);

    Value* whole = store ? store->getValueOperand() : nullptr;
    if (store && piece != type) whole = builder_.CreateBitOrPointerCast(whole, integer);
    for (std::uint64_t done = 0; done < size; done += granule) {
      Value* at = builder_.CreatePtrAdd(address, builder_.getInt64(done / granule * stride));
      if (store) {
        Value* value = done == 0 ? whole : builder_.CreateLShr(whole, done * 8);
        builder_.CreateAlignedStore(builder_.CreateTrunc(value, piece), at, Align(),
                                    access.isVolatile());
        continue;
      }
      Value* value = builder_.CreateAlignedLoad(piece, at, Align(), access.isVolatile());
      if (piece != type) value = builder_.CreateShl(builder_.CreateZExt(value, integer), done * 8);
      whole = whole ? builder_.CreateOr(whole, value) : value;
    }

    if (!store) access.replaceAllUsesWith(builder_.CreateBitOrPointerCast(whole, type));
    access.eraseFromParent();
  }

  AllocaInst& storage_;
  IRBuilder<> builder_;
  SmallSetVector<Instruction*, 16> pointers_;
  SmallVector<Instruction*> accesses_;
  SmallSetVector<ICmpInst*, 4> comparisons_;
  bool isContained_ = true;
  DenseMap<const Value*, Value*> offsets_;
};

}  // namespace

std::uint64_t placePrivateVariables(Function& item, unsigned slots, std::uint64_t start,
                                    Optimizations& optimizations) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }
  const BlockPieces pieces = slots > 1 ? expandBlockCopies(item) : BlockPieces();

  std::uint64_t total = start;
  for (AllocaInst* storage : variables) {
    const std::optional<TypeSize> bytes = storage->getAllocationSize(item.getDataLayout());
    if (!bytes) throw BuildError("a private array's size is not a constant");

    Variable variable(*storage);
    std::uint64_t granule = slots > 1 ? variable.granule(pieces) : 0;
    if (granule != 0 && !optimizations.fires("private-interleaving")) granule = 0;
    const std::uint64_t size =
        alignTo(bytes->getFixedValue(), std::max(granule, storage->getAlign().value()));

    const Align alignment = std::max(storage->getAlign(), Align(64));
    total = alignTo(total, assuredPartOf(alignment));
    IRBuilder<> builder(&item.front(), item.front().begin());
    Value* slot = builder.CreateZExt(
        slots > 1 ? static_cast<Value*>(item.getArg(kSlot)) : builder.getInt32(0),
        builder.getInt64Ty());
    Value* first =
        alignUp(builder, builder.CreatePtrAdd(item.getArg(kPacketMemory), builder.getInt64(total)),
                alignment);
    first = builder.CreatePtrAdd(
        first, builder.CreateMul(slot, builder.getInt64(granule ? granule : size)));
    total += (size * slots) + slackFor(alignment);

    if (granule != 0) {
      variable.interleave(first, granule, slots);
    } else {
      storage->replaceAllUsesWith(first);
      storage->eraseFromParent();
    }
  }
  return total;
}

}  // namespace heddle::compiler
