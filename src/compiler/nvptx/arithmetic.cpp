#include "compiler/nvptx/arithmetic.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr float kErrorOfApproximations = 2;  // In ulp.

Intrinsic::ID approximationOf(const Instruction& instruction) {
  const auto* operation = dyn_cast<FPMathOperator>(&instruction);
  if (operation == nullptr || !instruction.getType()->getScalarType()->isFloatTy() ||
      operation->getFPAccuracy() < kErrorOfApproximations)
    return Intrinsic::not_intrinsic;

  // LLVM does better with a constant divisor, and with a division that may be rough.
  if (instruction.getOpcode() == Instruction::FDiv && !operation->hasApproxFunc() &&
      !isa<Constant>(instruction.getOperand(1)))
    return Intrinsic::nvvm_div_full;
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  const bool isRoot =
      callee != nullptr && callee->isDeclaration() && sourceName(callee->getName()) == "sqrt";
  if (isRoot) return Intrinsic::nvvm_sqrt_approx_f;
  return Intrinsic::not_intrinsic;
}

Value* callByComponent(Instruction& original, Intrinsic::ID intrinsic) {
  IRBuilder<> builder(&original);
  const unsigned count = intrinsic == Intrinsic::nvvm_div_full ? 2 : 1;
  const SmallVector<Value*> operands(original.value_op_begin(), original.value_op_begin() + count);
  const auto* type = dyn_cast<FixedVectorType>(original.getType());
  if (type == nullptr) return builder.CreateIntrinsic(intrinsic, {}, operands);

  Value* result = PoisonValue::get(original.getType());
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    const auto parts = map_to_vector(
        operands, [&](Value* operand) { return builder.CreateExtractElement(operand, index); });
    result =
        builder.CreateInsertElement(result, builder.CreateIntrinsic(intrinsic, {}, parts), index);
  }
  return result;
}

}  // namespace

void useApproximations(Module& program) {
  for (Function& function : program) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const Intrinsic::ID intrinsic = approximationOf(instruction);
      if (intrinsic == Intrinsic::not_intrinsic) continue;
      instruction.replaceAllUsesWith(callByComponent(instruction, intrinsic));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
