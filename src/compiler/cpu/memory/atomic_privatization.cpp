#include "compiler/cpu/memory/atomic_privatization.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/cpu/target/target.h"
#include "compiler/cpu/workgroup/kernel_entry.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The private copies are on the stack, so they must stay small.
constexpr unsigned kBytesOfAllCopies = 16 << 10;
constexpr std::size_t kMaxPrivatizedBuffers = 16;

bool commutes(const AtomicRMWInst& update) {
  using enum AtomicRMWInst::BinOp;
  return is_contained({Add, Sub, And, Or, Xor, Min, Max, UMin, UMax}, update.getOperation());
}

// Returns the commutative updates whose results are unused, or none if the buffer has any other
// use.
SmallVector<AtomicRMWInst*> blindUpdatesOf(Argument& buffer) {
  SmallVector<AtomicRMWInst*> updates;
  SmallSetVector<Value*, 8> pointers;
  pointers.insert(&buffer);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (User* user : pointers[next]->users()) {
      auto* update = dyn_cast<AtomicRMWInst>(user);
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
        pointers.insert(user);
      } else if (update && update->use_empty() && commutes(*update)) {
        updates.push_back(update);
      } else {
        return {};
      }
    }
  }
  return updates;
}

APInt identityOf(const PrivatizedBuffer& privatized) {
  const unsigned bits = privatized.type->getIntegerBitWidth();
  switch (privatized.operation) {
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin: return APInt::getAllOnes(bits);
    case AtomicRMWInst::Min: return APInt::getSignedMaxValue(bits);
    case AtomicRMWInst::Max: return APInt::getSignedMinValue(bits);
    default: return APInt::getZero(bits);
  }
}

// For each of the buffer's first elements, this combines the operands of all its deferred updates
// into the operand of a single one.
class PrivateCopy {
 public:
  PrivateCopy(Function& loops, const PrivatizedBuffer& privatized, unsigned bytes)
      : privatized_(privatized),
        builder_(&loops.front().front()),
        buffer_(loops.getArg(kBodyFirstArgument + privatized.argument)),
        bytes_(bytes),
        size_(privatized.type->getIntegerBitWidth() / 8),
        lineType_(FixedVectorType::get(privatized.type, kCacheLineBytes / size_)),
        operands_(builder_.CreateAlloca(ArrayType::get(lineType_, bytes / kCacheLineBytes))) {
    builder_.SetInsertPoint(loops.front().getTerminator());
    Value* line = enterLoop(bytes_ / kCacheLineBytes, kCacheLineBytes);
    builder_.CreateStore(identity(lineType_), operandAt(line));
  }

  void absorb(AtomicRMWInst& update) {
    builder_.SetInsertPoint(&update);
    Value* offset = builder_.CreateSub(
        builder_.CreatePtrToInt(update.getPointerOperand(), builder_.getInt64Ty()),
        builder_.CreatePtrToInt(buffer_, builder_.getInt64Ty()));
    Instruction* within = nullptr;
    Instruction* beyond = nullptr;
    // The buffer's own start may be misaligned, and the copy holds only whole elements from there.
    Value* isInCopy =
        builder_.CreateIsNull(builder_.CreateAnd(offset, ~std::uint64_t{bytes_ - size_}));
    SplitBlockAndInsertIfThenElse(isInCopy, &update, &within, &beyond);
    update.replaceAllUsesWith(PoisonValue::get(privatized_.type));
    update.moveBefore(beyond->getIterator());
    update.setSyncScopeID(SyncScope::System);

    builder_.SetInsertPoint(within);
    const auto combination =
        privatized_.operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : privatized_.operation;
    Value* owed = builder_.CreateLoad(privatized_.type, operandAt(offset));
    builder_.CreateStore(buildAtomicRMWValue(combination, builder_, owed, update.getValOperand()),
                         operandAt(offset));
  }

  // The merge touches only elements that the kernel updated, since the buffer may be shorter than
  // the copy.
  void mergeBefore(Instruction& place) {
    builder_.SetInsertPoint(&place);
    Value* line = enterLoop(bytes_ / kCacheLineBytes, kCacheLineBytes);
    Value* operands = builder_.CreateLoad(lineType_, operandAt(line));
    enterIf(builder_.CreateOrReduce(builder_.CreateICmpNE(operands, identity(lineType_))));

    Value* offset = builder_.CreateAdd(line, enterLoop(kCacheLineBytes / size_, size_));
    Value* owed = builder_.CreateLoad(privatized_.type, operandAt(offset));
    enterIf(builder_.CreateICmpNE(owed, identity(privatized_.type)));
    builder_.CreateAtomicRMW(privatized_.operation, builder_.CreatePtrAdd(buffer_, offset), owed,
                             MaybeAlign(), AtomicOrdering::Monotonic);
  }

 private:
  Value* identity(Type* type) const { return ConstantInt::get(type, identityOf(privatized_)); }
  Value* operandAt(Value* offset) { return builder_.CreatePtrAdd(operands_, offset); }

  // Opens a loop of `count` iterations, and returns its induction variable times `step`.
  Value* enterLoop(unsigned count, unsigned step) {
    const auto [inside, index] =
        SplitBlockAndInsertSimpleForLoop(builder_.getInt64(count), builder_.GetInsertPoint());
    builder_.SetInsertPoint(inside);
    return builder_.CreateMul(index, builder_.getInt64(step));
  }

  void enterIf(Value* condition) {
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false));
  }

  const PrivatizedBuffer& privatized_;
  IRBuilder<> builder_;
  Value* buffer_;
  unsigned bytes_;
  unsigned size_;
  Type* lineType_;
  Value* operands_;
};

}  // namespace

std::vector<PrivatizedBuffer> markPrivatizedAtomics(const WorkItem& item) {
  std::vector<PrivatizedBuffer> buffers;
  for (Argument& buffer : drop_begin(item.function->args(), kFirstArgument)) {
    if (buffer.getType() != PointerType::get(buffer.getContext(), kGlobalSpace)) continue;
    const SmallVector<AtomicRMWInst*> updates = blindUpdatesOf(buffer);
    if (updates.empty()) continue;

    const AtomicRMWInst& first = *updates.front();
    const auto isAlike = [&](const AtomicRMWInst* update) {
      return update->getOperation() == first.getOperation() && update->getType() == first.getType();
    };
    if (!all_of(updates, isAlike) || buffers.size() == kMaxPrivatizedBuffers) continue;

    const SyncScope::ID mark =
        buffer.getContext().getOrInsertSyncScopeID("privatized" + std::to_string(buffers.size()));
    const bool hasFewPlaces = all_of(updates, [&](const AtomicRMWInst* update) {
      return update->getPointerOperand()->stripInBoundsConstantOffsets() == &buffer;
    });
    buffers.push_back({buffer.getArgNo() - kFirstArgument, mark, first.getOperation(),
                       first.getType(), hasFewPlaces});
    for (AtomicRMWInst* update : updates) {
      update->setSyncScopeID(mark);
    }
  }
  return buffers;
}

void privatizeAtomics(Function& loops, ArrayRef<PrivatizedBuffer> buffers) {
  for (const PrivatizedBuffer& privatized : buffers) {
    SmallVector<AtomicRMWInst*> updates;
    SmallVector<Instruction*> returns;
    for (Instruction& instruction : instructions(loops)) {
      auto* update = dyn_cast<AtomicRMWInst>(&instruction);
      if (update && update->getSyncScopeID() == privatized.mark) updates.push_back(update);
      if (isa<ReturnInst>(instruction)) returns.push_back(&instruction);
    }

    const unsigned share = kBytesOfAllCopies / PowerOf2Ceil(buffers.size());
    PrivateCopy privateCopy(loops, privatized, privatized.hasFewPlaces ? kCacheLineBytes : share);
    for (AtomicRMWInst* update : updates) {
      privateCopy.absorb(*update);
    }
    for (Instruction* end : returns) {
      privateCopy.mergeBefore(*end);
    }
  }
}

}  // namespace heddle::compiler
