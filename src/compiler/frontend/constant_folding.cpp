#include "compiler/frontend/constant_folding.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

void hideDivisorFromFolding(clang::Stmt& statement, const clang::ASTContext& context) {
  auto* division = llvm::dyn_cast<clang::BinaryOperator>(&statement);
  if (division == nullptr ||
      !llvm::is_contained({clang::BO_Div, clang::BO_Rem}, division->getOpcode()))
    return;
  const clang::QualType type = division->getRHS()->getType();
  // What Clang can evaluate does not trap, and may have to stay a constant expression.
  if (division->isValueDependent() || !type->hasIntegerRepresentation() ||
      division->isEvaluatable(context))
    return;

  // A default argument comes here once for each call.
  if (llvm::isa<clang::CompoundLiteralExpr>(division->getRHS()->IgnoreImpCasts())) return;

  // `(T){divisor}` is a variable until the optimizer has run.
  auto* variable = new (context) clang::CompoundLiteralExpr(  // NOLINT(*-owning-memory)
      division->getOperatorLoc(), context.getTrivialTypeSourceInfo(type), type, clang::VK_LValue,
      division->getRHS(), false);
  division->setRHS(clang::ImplicitCastExpr::Create(context, type, clang::CK_LValueToRValue,
                                                   variable, nullptr, clang::VK_PRValue, {}));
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
