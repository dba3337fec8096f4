#include "compiler/frontend/vector_truths.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>

namespace heddle::compiler {
namespace {

class Repairer final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Repairer(const clang::ASTContext& context) : context_(context) {
    ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  // `a && b` becomes `(a != 0) & (b != 0)`.
  bool VisitBinaryOperator(clang::BinaryOperator* logic) override {
    if (!logic->isLogicalOp() || !logic->getType()->isExtVectorType()) return true;
    logic->setOpcode(logic->getOpcode() == clang::BO_LAnd ? clang::BO_And : clang::BO_Or);
    logic->setLHS(isSet(logic->getLHS(), *logic));
    logic->setRHS(isSet(logic->getRHS(), *logic));
    return true;
  }

  // `!a` becomes `!(a != 0)`, whose operand is signed.
  bool VisitUnaryOperator(clang::UnaryOperator* logic) override {
    if (logic->getOpcode() == clang::UO_LNot && logic->getType()->isExtVectorType())
      logic->setSubExpr(isSet(logic->getSubExpr(), *logic));
    return true;
  }

  bool VisitCastExpr(clang::CastExpr* cast) override {
    auto* inner = llvm::dyn_cast_if_present<clang::CastExpr>(cast->getSubExpr());
    if (cast->getCastKind() != clang::CK_IntegralToFloating || inner == nullptr ||
        inner->getCastKind() != clang::CK_BooleanToSignedIntegral)
      return true;
    inner->setCastKind(clang::CK_IntegralCast);
    hasChanged_ = true;
    return true;
  }

  // Clang may have worked out a variable's value from what has changed.
  bool TraverseVarDecl(clang::VarDecl* variable) override {
    clang::DynamicRecursiveASTVisitor::TraverseVarDecl(variable);
    if (clang::EvaluatedStmt* value = variable->getEvaluatedStmt(); value && hasChanged_)
      value->WasEvaluated = false;
    return true;
  }

 private:
  clang::Expr* isSet(clang::Expr* operand, const clang::Expr& logic) {
    hasChanged_ = true;
    auto* zero = new (context_) clang::ImplicitValueInitExpr(operand->getType());
    return clang::BinaryOperator::Create(context_, operand, zero, clang::BO_NE, logic.getType(),
                                         clang::VK_PRValue, clang::OK_Ordinary, logic.getExprLoc(),
                                         {});
  }

  const clang::ASTContext& context_;
  bool hasChanged_ = false;
};

}  // namespace

void repairVectorTruths(clang::Decl& declaration) {
  Repairer(declaration.getASTContext()).TraverseDecl(&declaration);
}

}  // namespace heddle::compiler
