#include "compiler/cpu/target/wide_masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isMask(const Value& value) {
  return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

bool onlyMovesMasks(const Instruction& instruction) {
  return isMask(instruction) &&
         (instruction.isBitwiseLogicOp() ||
          isa<PHINode, SelectInst, FreezeInst, ShuffleVectorInst, InsertElementInst>(instruction));
}

class MaskWidener {
 public:
  MaskWidener(Function& function, unsigned registerBytes)
      : function_(function), builder_(function.getContext()), registerBits_(registerBytes * 8) {}

  unsigned run() {
    builder_.SetInsertPoint(function_.front().begin());
    for (Argument& parameter : function_.args()) {
      if (isMask(parameter))
        wide_[&parameter] = builder_.CreateSExt(&parameter, wideType(parameter));
    }

    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_)) {
      for (Instruction& instruction : *block) {
        if (isMask(instruction)) masks.push_back(&instruction);
      }
    }
    for (Instruction* mask : masks) {
      Value* wide = widen(*mask);
      wide_[mask] = wide;
    }

    SmallVector<Instruction*> replaced;
    for (Instruction* mask : masks) {
      if (auto* phi = dyn_cast<PHINode>(mask)) {
        for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
          cast<PHINode>(wide_[phi])->addIncoming(wideOf(value), block);
        }
      }
      narrowAtUses(*mask);
      if (onlyMovesMasks(*mask)) replaced.push_back(mask);
    }
    for (Instruction* mask : replaced) {
      mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
    return masks.size();
  }

 private:
  Type* wideType(const Value& mask) const {
    const auto lanes = PowerOf2Ceil(cast<FixedVectorType>(mask.getType())->getNumElements());
    return mask.getType()->getWithNewBitWidth(std::clamp<unsigned>(registerBits_ / lanes, 8, 64));
  }

  Value* wideOf(Value* mask) {
    if (!isa<Constant>(mask)) return wide_.at(mask);
    Constant* defined = Constant::replaceUndefsWith(cast<Constant>(mask), builder_.getFalse());
    if (isa<UndefValue>(mask)) defined = Constant::getNullValue(mask->getType());
    return builder_.CreateSExt(defined, wideType(*mask));
  }

  Value* widen(Instruction& mask) {
    Type* type = wideType(mask);
    if (!onlyMovesMasks(mask)) {
      builder_.SetInsertPoint(mask.getNextNode());
      return builder_.CreateSExt(&mask, type);
    }

    builder_.SetInsertPoint(&mask);
    if (isa<PHINode>(mask)) return builder_.CreatePHI(type, mask.getNumOperands());
    const auto operand = [&](unsigned index) { return wideOf(mask.getOperand(index)); };
    if (isa<FreezeInst>(mask)) return builder_.CreateFreeze(operand(0));
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&mask)) {
      return builder_.CreateSExtOrTrunc(
          builder_.CreateShuffleVector(operand(0), operand(1), shuffle->getShuffleMask()), type);
    }
    if (isa<InsertElementInst>(mask)) {
      return builder_.CreateInsertElement(
          operand(0), builder_.CreateSExt(mask.getOperand(1), type->getScalarType()),
          mask.getOperand(2));
    }
    if (auto* logic = dyn_cast<BinaryOperator>(&mask))
      return builder_.CreateBinOp(logic->getOpcode(), operand(0), operand(1));
    if (!isMask(*mask.getOperand(0)))
      return builder_.CreateSelect(mask.getOperand(0), operand(1), operand(2));
    return builder_.CreateOr(builder_.CreateAnd(operand(0), operand(1)),
                             builder_.CreateAnd(builder_.CreateNot(operand(0)), operand(2)));
  }

  // Where blends and masked accesses read the sign bits, the comparison is free if it is in the
  // same block as its use.
  void narrowAtUses(Instruction& mask) {
    Value* wide = wide_.at(&mask);
    for (Use& use : make_early_inc_range(mask.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      const bool isNearby = !onlyMovesMasks(mask) && user->getParent() == mask.getParent();
      if (isNearby || onlyMovesMasks(*user)) continue;

      builder_.SetInsertPoint(user);
      use.set(builder_.CreateIsNeg(wide));
    }
  }

  Function& function_;
  IRBuilder<> builder_;
  unsigned registerBits_;
  DenseMap<const Value*, Value*> wide_;
};

}  // namespace

unsigned widenMasks(Function& function, unsigned registerBytes) {
  removeUnreachableBlocks(function);
  return MaskWidener(function, registerBytes).run();
}

}  // namespace heddle::compiler
