#include "compiler/cpu/item/block_copies.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/address_space.h"
#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool mayBePrivate(const Value* pointer) {
  return isa<AllocaInst, PHINode, SelectInst>(getUnderlyingObject(pointer, 0));
}

void expand(MemIntrinsic& block, std::uint64_t size, BlockPieces& pieces) {
  auto* copy = dyn_cast<MemTransferInst>(&block);
  Align alignment = commonAlignment(std::min(block.getDestAlign().valueOrOne(), Align(4)), size);
  if (copy) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  const std::uint64_t count = size / alignment.value();

  // A long copy is contiguous within its lane and best left as a call, unless it touches private
  // memory, which is to be interleaved.
  const bool isPrivate =
      mayBePrivate(block.getRawDest()) || (copy && mayBePrivate(copy->getRawSource()));
  if (count > kMaxUnrolledPieces && (!(isPrivate || block.isVolatile()) || isa<MemMoveInst>(block)))
    return;

  IRBuilder<> builder(&block);
  IntegerType* piece = builder.getIntNTy(alignment.value() * 8);
  const auto isVolatile = [&](const Value* pointer) {
    return block.isVolatile() && pointer->getType()->getPointerAddressSpace() != kPrivateSpace;
  };
  const auto read = [&](Value* index) -> Value* {
    if (copy == nullptr) {
      Value* byte = builder.CreateZExt(cast<MemSetInst>(block).getValue(), piece);
      return builder.CreateMul(byte,
                               builder.getInt(APInt::getSplat(piece->getBitWidth(), APInt(8, 1))));
    }
    Value* source = builder.CreateInBoundsGEP(piece, copy->getRawSource(), index);
    LoadInst* load = builder.CreateAlignedLoad(piece, source, alignment, isVolatile(source));
    pieces.insert(load);
    return load;
  };
  const auto write = [&](Value* index, Value* value) {
    Value* target = builder.CreateInBoundsGEP(piece, block.getRawDest(), index);
    pieces.insert(builder.CreateAlignedStore(value, target, alignment, isVolatile(target)));
  };

  if (count > kMaxUnrolledPieces) {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), block.getIterator());
    builder.SetInsertPoint(body);
    write(index, read(index));
  } else {
    // Load all pieces before storing any, since source and destination may overlap.
    SmallVector<Value*> values;
    for (std::uint64_t index = 0; index < count; ++index) {
      values.push_back(read(builder.getInt64(index)));
    }
    for (auto [index, value] : enumerate(values)) {
      write(builder.getInt64(index), value);
    }
  }
  block.eraseFromParent();
}

}  // namespace

BlockPieces expandBlockCopies(Function& function, bool onlyVolatile) {
  SmallVector<MemIntrinsic*> blocks;
  for (Instruction& instruction : instructions(function)) {
    auto* block = dyn_cast<MemIntrinsic>(&instruction);
    if (block && isa<ConstantInt>(block->getLength()) && (block->isVolatile() || !onlyVolatile))
      blocks.push_back(block);
  }

  BlockPieces pieces;
  for (MemIntrinsic* block : blocks) {
    expand(*block, cast<ConstantInt>(block->getLength())->getZExtValue(), pieces);
  }
  return pieces;
}

}  // namespace heddle::compiler
