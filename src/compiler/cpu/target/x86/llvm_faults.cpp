#include "compiler/cpu/target/x86/llvm_faults.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// Hides from the user how a value of 32 or 64 bits was computed. That costs no instruction.
void fence(Use& use) {
  IRBuilder<> builder(cast<Instruction>(use.getUser()));
  Type* type = use->getType();
  Type* reals = type->getWithNewType(type->getScalarSizeInBits() == 32 ? builder.getFloatTy()
                                                                       : builder.getDoubleTy());
  use = builder.CreateBitCast(
      builder.CreateArithmeticFence(builder.CreateBitCast(use, reals), reals), type);
}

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

// `vpternlog` gets a wrong truth table when both a load and a mask are folded into it, as in
// `if (c) x = (x & M) | (y & ~M)`.
void keepMaskOutOfTernaryLogic(SelectInst& choice) {
  const unsigned bits = choice.getType()->getScalarSizeInBits();
  if (!choice.getCondition()->getType()->isVectorTy() || (bits != 32 && bits != 64)) return;
  for (Use& side : drop_begin(choice.operands())) {
    if (mayChooseBits(side)) fence(side);
  }
}

// The high bits of a 64-bit product of shorts would come from `pmulhw`, and lose their sign.
void keepSignOfProduct(Instruction& shift) {
  using namespace PatternMatch;
  const APInt* count = nullptr;
  if (shift.getType()->isVectorTy() && shift.getType()->isIntOrIntVectorTy(64) &&
      match(&shift,
            m_Shr(m_CombineOr(m_Mul(m_Value(), m_Value()), m_Freeze(m_Mul(m_Value(), m_Value()))),
                  m_APInt(count))) &&
      count->ugt(16))
    fence(shift.getOperandUse(0));
}

}  // namespace

void avoidLlvmFaults(Function& function, Level level) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* choice = dyn_cast<SelectInst>(&instruction); choice && level == Level::Avx512)
      keepMaskOutOfTernaryLogic(*choice);
    keepSignOfProduct(instruction);
  }
}

}  // namespace heddle::compiler
