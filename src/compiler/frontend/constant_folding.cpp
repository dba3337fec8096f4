#include "compiler/frontend/constant_folding.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

std::optional<clang::APValue> integersOf(const clang::Expr& expression,
                                         const clang::ASTContext& context) {
  clang::Expr::EvalResult result;
  const bool isKnown = !expression.isValueDependent() &&
                       expression.getType()->hasIntegerRepresentation() &&
                       expression.EvaluateAsRValue(result, context) && !result.HasSideEffects &&
                       (result.Val.isInt() || result.Val.isVector());
  return isKnown ? std::optional(result.Val) : std::nullopt;
}

llvm::APSInt& componentOf(clang::APValue& value, unsigned index) {
  return (value.isVector() ? value.getVectorElt(index) : value).getInt();
}

}  // namespace

void repairConstantDivision(clang::Stmt& statement, const clang::ASTContext& context) {
  auto* division = llvm::dyn_cast<clang::BinaryOperator>(&statement);
  if (division == nullptr ||
      !llvm::is_contained({clang::BO_Div, clang::BO_Rem}, division->getOpcode()))
    return;
  std::optional<clang::APValue> divisors = integersOf(*division->getRHS(), context);
  if (!divisors) return;

  const auto overflows = [&](unsigned index) {
    std::optional<clang::APValue> dividends = integersOf(*division->getLHS(), context);
    return dividends && componentOf(*dividends, index).isMinSignedValue();
  };
  bool traps = false;
  for (const unsigned index : llvm::seq(divisors->isVector() ? divisors->getVectorLength() : 1)) {
    llvm::APSInt& divisor = componentOf(*divisors, index);
    if (!divisor.isZero() && !(divisor.isSigned() && divisor.isAllOnes() && overflows(index)))
      continue;
    divisor = 1;
    traps = true;
  }
  if (traps) division->setRHS(clang::ConstantExpr::Create(context, division->getRHS(), *divisors));
}

void relaxFloatConversions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const bool isSigned = function.getIntrinsicID() == llvm::Intrinsic::fptosi_sat;
    if (!isSigned && function.getIntrinsicID() != llvm::Intrinsic::fptoui_sat) continue;

    for (llvm::User* user : make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::Value* real = call->getArgOperand(0);
      if (llvm::isa<llvm::Constant>(real)) continue;
      call->replaceAllUsesWith(llvm::IRBuilder<>(call).CreateCast(
          isSigned ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI, real, call->getType()));
      call->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
