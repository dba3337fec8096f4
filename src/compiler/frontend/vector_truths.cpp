#include "compiler/frontend/vector_truths.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/Diagnostic.h>

namespace heddle::compiler {
namespace {

class Repairer final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Repairer(const clang::ASTContext& context) : context_(context) {
    ShouldVisitImplicitCode = true;
    ShouldVisitTemplateInstantiations = true;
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

  // Their operands have no value, and must match those of another declaration.
  bool TraverseDecltypeTypeLoc(clang::DecltypeTypeLoc /*type*/, bool /*qualifier*/) override {
    return true;
  }
  bool TraverseCXXNoexceptExpr(clang::CXXNoexceptExpr* /*test*/) override { return true; }

  // To walk both forms of each list would take exponential time.
  bool TraverseInitListExpr(clang::InitListExpr* list) override {
    if (!list->isSemanticForm()) list = list->getSemanticForm();
    for (clang::Stmt* value : list->children()) {
      TraverseStmt(value);
    }
    for (clang::Expr* given :
         list->getSyntacticForm() ? list->getSyntacticForm()->inits() : list->inits()) {
      auto* designated = llvm::dyn_cast_if_present<clang::DesignatedInitExpr>(given);
      for (unsigned index = 1; designated != nullptr && index < designated->getNumSubExprs();
           ++index) {
        traverseFolded(designated->getSubExpr(index));
      }
    }
    return TraverseStmt(list->getArrayFiller());
  }

  // Clang may have worked out a variable's value from what has changed.
  bool TraverseDecl(clang::Decl* declaration) override {
    clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    auto* variable = llvm::dyn_cast_if_present<clang::VarDecl>(declaration);
    clang::EvaluatedStmt* value = variable && hasChanged_ ? variable->getEvaluatedStmt() : nullptr;
    if (value == nullptr || !value->WasEvaluated) return true;

    // In C++, an integer may have gone into a template's arguments.
    if (context_.getLangOpts().CPlusPlus && variable->isReferenced() && value->Evaluated.isInt())
      requireValue(*variable->getInit(), value->Evaluated.getInt());
    value->WasEvaluated = false;
    variable->evaluateValue();
    return true;
  }

  // It has also acted for good on the value of an enumerator, a case, an `if constexpr`, a template
  // argument and the length of an array.
  bool TraverseConstantExpr(clang::ConstantExpr* constant) override {
    clang::DynamicRecursiveASTVisitor::TraverseConstantExpr(constant);
    if (constant->getResultAPValueKind() == clang::APValue::Int)
      requireValue(*constant->getSubExpr(), constant->getResultAsAPSInt());
    return true;
  }

  bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc& argument) override {
    if (argument.getArgument().getKind() != clang::TemplateArgument::Expression)
      return clang::DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
    return traverseFolded(argument.getSourceExpression());
  }

  bool VisitConstantArrayTypeLoc(clang::ConstantArrayTypeLoc array) override {
    return traverseFolded(array.getSizeExpr());
  }

 private:
  bool traverseFolded(clang::Expr* value) {
    clang::Expr::EvalResult folded;
    const bool isFolded =
        value != nullptr && !value->isValueDependent() && value->EvaluateAsInt(folded, context_);
    TraverseStmt(value);
    if (isFolded) requireValue(*value, folded.Val.getInt());
    return true;
  }

  void requireValue(const clang::Expr& value, const llvm::APSInt& folded) {
    clang::Expr::EvalResult right;
    if (!hasChanged_ || !value.EvaluateAsInt(right, context_) ||
        llvm::APSInt::isSameValue(right.Val.getInt(), folded))
      return;
    clang::DiagnosticsEngine& diagnostics = context_.getDiagnostics();
    diagnostics.Report(
        value.getExprLoc(),
        diagnostics.getCustomDiagID(
            clang::DiagnosticsEngine::Error,
            "a logical operation on vectors cannot be folded here; compare with 0 and use & or |"));
  }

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
