#include "compiler/cpu/target/x86/masked_logic.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// Whether an instruction may become ternary logic. LLVM makes it of a choice between the bits of
// two values, which may also be written as a shuffle or a change of sign.
bool mayChooseBits(const Value* value) {
  if (const auto* cast = dyn_cast<BitCastInst>(value)) return mayChooseBits(cast->getOperand(0));
  if (const auto* frozen = dyn_cast<FreezeInst>(value)) return mayChooseBits(frozen->getOperand(0));
  if (const auto* call = dyn_cast<IntrinsicInst>(value)) {
    return is_contained<Intrinsic::ID>({Intrinsic::x86_avx512_pternlog_d_512,
                                        Intrinsic::x86_avx512_pternlog_q_512, Intrinsic::copysign},
                                       call->getIntrinsicID());
  }
  if (isa<ShuffleVectorInst>(value)) return value->getType()->getScalarSizeInBits() < 32;

  const auto* join = dyn_cast<BinaryOperator>(value);
  const auto isLogic = [](const Value* part) {
    return isa<FreezeInst, BitCastInst>(part) ||
           (isa<Instruction>(part) && cast<Instruction>(part)->isBitwiseLogicOp());
  };
  return join != nullptr && (join->isBitwiseLogicOp() || join->getOpcode() == Instruction::Add) &&
         any_of(join->operand_values(), isLogic);
}

}  // namespace

void keepMasksOutOfTernaryLogic(Function& function) {
  for (Instruction& choice : instructions(function)) {
    Type* type = choice.getType();
    const unsigned bits = type->getScalarSizeInBits();
    if (!isa<SelectInst>(choice) || !choice.getOperand(0)->getType()->isVectorTy() ||
        (bits != 32 && bits != 64))
      continue;

    IRBuilder<> builder(&choice);
    Type* reals = type->getWithNewType(bits == 32 ? builder.getFloatTy() : builder.getDoubleTy());
    for (Use& side : drop_begin(choice.operands())) {
      if (mayChooseBits(side))
        side = builder.CreateBitCast(
            builder.CreateArithmeticFence(builder.CreateBitCast(side, reals), reals), type);
    }
  }
}

}  // namespace heddle::compiler
