#include "compiler/cpu/memory/lane_reads.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace heddle::compiler {
namespace {

using namespace llvm;
using Extractions = SmallVector<ExtractElementInst*, 16>;

// LLVM packs a vector's elements bit by bit in memory, whereas it pads an array's elements.
bool isLaidOutAsArray(const ExtractElementInst& extraction) {
  const DataLayout& layout = extraction.getDataLayout();
  return layout.getTypeSizeInBits(extraction.getType()) ==
         layout.getTypeAllocSizeInBits(extraction.getType());
}

bool addressesStore(const Value* value) {
  return any_of(value->users(), [&](const User* user) {
    if (isa<StoreInst>(user)) return getPointerOperand(user) == value;
    return isa<CastInst, GetElementPtrInst>(user) && addressesStore(user);
  });
}

// Each piece is narrow enough for store-to-load forwarding.
void storeInPieces(IRBuilder<>& builder, Value* vector, Value* pointer, unsigned pieceBits) {
  auto* type = cast<FixedVectorType>(vector->getType());
  const unsigned length = type->getNumElements();
  const unsigned bits =
      builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type->getScalarType());
  const unsigned step = std::max(pieceBits / bits, 1U);
  for (unsigned first = 0; first < length; first += step) {
    Value* piece = builder.CreateShuffleVector(
        vector, createSequentialMask(first, std::min(step, length - first), 0));
    builder.CreateAlignedStore(piece,
                               builder.CreateConstGEP1_32(type->getScalarType(), pointer, first),
                               Align(), /*isVolatile=*/true);
  }
}

// All `extractions` must read the same vector, which is stored before `place`.
void readFromMemory(ArrayRef<ExtractElementInst*> extractions, Instruction* place,
                    const Tuning& tuning) {
  Value* vector = extractions.front()->getVectorOperand();
  const unsigned length = cast<FixedVectorType>(vector->getType())->getNumElements();
  auto* copy = new AllocaInst(vector->getType(), 0, "", place->getFunction()->front().begin());
  IRBuilder<> builder(place);
  storeInPieces(builder, vector, copy, 8 * tuning.storeForwardingBytes);

  for (ExtractElementInst* extraction : extractions) {
    // An index out of range only makes an extraction poison, so it must not cause a stray load.
    builder.SetInsertPoint(extraction);
    Value* index = builder.CreateZExt(extraction->getIndexOperand(), builder.getInt64Ty());
    index = builder.CreateURem(index, builder.getInt64(length));
    Type* element = extraction->getType();
    extraction->replaceAllUsesWith(
        builder.CreateLoad(element, builder.CreateGEP(element, copy, index)));
    extraction->eraseFromParent();
  }
}

unsigned storeBeforeLoops(Function& function, const Extractions& extractions,
                          const Tuning& tuning) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  unsigned count = 0;
  for (ExtractElementInst* extraction : extractions) {
    const Loop* loop = loops.getLoopFor(extraction->getParent());
    if (loop && loop->getLoopPredecessor() && loop->isLoopInvariant(extraction->getOperand(0))) {
      readFromMemory(extraction, loop->getLoopPredecessor()->getTerminator(), tuning);
      ++count;
    }
  }
  return count;
}

}  // namespace

unsigned readLanesFromMemory(Function& function, const Tuning& tuning) {
  Extractions variable;
  MapVector<std::pair<Value*, BasicBlock*>, Extractions> addresses;
  for (Instruction& instruction : instructions(function)) {
    auto* extraction = dyn_cast<ExtractElementInst>(&instruction);
    if (extraction == nullptr || !isLaidOutAsArray(*extraction)) continue;

    if (!isa<Constant>(extraction->getIndexOperand())) {
      variable.push_back(extraction);
    } else if (addressesStore(extraction)) {
      addresses[{extraction->getVectorOperand(), extraction->getParent()}].push_back(extraction);
    }
  }

  unsigned count = variable.empty() ? 0 : storeBeforeLoops(function, variable, tuning);
  for (const auto& [vectorAndBlock, lanes] : addresses) {
    if (lanes.size() < tuning.minLaneAddresses) continue;
    readFromMemory(lanes, lanes.front(), tuning);
    ++count;
  }
  return count;
}

}  // namespace heddle::compiler
