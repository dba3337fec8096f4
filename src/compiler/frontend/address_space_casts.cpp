#include "compiler/frontend/address_space_casts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace heddle::compiler {
namespace {

using clang::LangAS;

// The type of the object that an lvalue names or a pointer points to. Otherwise null.
clang::QualType objectOf(const clang::Expr& value) {
  if (value.getType().isNull() || value.isGLValue()) return value.getType();
  return value.getType()->isPointerType() ? value.getType()->getPointeeType() : clang::QualType();
}

LangAS spaceOf(const clang::Expr& value) {
  const clang::QualType object = objectOf(value);
  return object.isNull() ? LangAS::Default : object.getAddressSpace();
}

clang::Expr* convert(clang::Expr* value, LangAS space, const clang::ASTContext& context) {
  const LangAS given = spaceOf(*value);
  // Other pointers keep their bits, and a cast would keep them out of constant expressions.
  const bool changesBits = (given == LangAS::opencl_local) != (space == LangAS::opencl_local);
  if (!changesBits || given == LangAS::Default || space == LangAS::Default ||
      value->getObjectKind() != clang::OK_Ordinary)
    return value;

  const clang::QualType object =
      context.getAddrSpaceQualType(context.removeAddrSpaceQualType(objectOf(*value)), space);
  return clang::ImplicitCastExpr::Create(
      context, value->isGLValue() ? object : context.getPointerType(object),
      clang::CK_AddressSpaceConversion, value, nullptr, value->getValueKind(), {});
}

void addConversions(clang::Stmt& statement, const clang::ASTContext& context) {
  if (auto* pair = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
    if (pair->getOpcode() != clang::BO_Sub ||
        spaceOf(*pair->getLHS()) == spaceOf(*pair->getRHS()) ||
        !pair->getRHS()->getType()->isPointerType())
      return;
    pair->setLHS(convert(pair->getLHS(), LangAS::opencl_generic, context));
    pair->setRHS(convert(pair->getRHS(), LangAS::opencl_generic, context));
  } else if (auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
    if (cast->isGLValue() == cast->getSubExpr()->isGLValue() &&
        llvm::is_contained({clang::CK_NoOp, clang::CK_BaseToDerived, clang::CK_DerivedToBase},
                           cast->getCastKind()))
      cast->setSubExpr(convert(cast->getSubExpr(), spaceOf(*cast), context));
  } else if (auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&statement);
             choice && choice->isGLValue()) {
    for (clang::Stmt*& side : llvm::drop_begin(choice->children())) {
      side = convert(llvm::cast<clang::Expr>(side), spaceOf(*choice), context);
    }
  }
}

// Clang crashes on reading through a cast to a generic reference, such as `(int&)x`: it emits the
// operand as a value, which has no address space. It can read `*&(int&)x`.
void readThroughPointers(clang::Stmt& parent, const clang::ASTContext& context) {
  if (auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&parent);
      unary && unary->getOpcode() == clang::UO_AddrOf)
    return;
  for (clang::Stmt*& child : parent.children()) {
    auto* cast = llvm::dyn_cast_if_present<clang::CastExpr>(child);
    if (cast == nullptr || cast->getCastKind() != clang::CK_AddressSpaceConversion ||
        !cast->isGLValue() || cast->getType()->isRecordType())
      continue;

    const auto apply = [&](clang::UnaryOperatorKind kind, clang::Expr* operand,
                           clang::QualType type, clang::ExprValueKind category) {
      return clang::UnaryOperator::Create(context, operand, kind, type, category,
                                          clang::OK_Ordinary, cast->getExprLoc(), false, {});
    };
    clang::Expr* address =
        apply(clang::UO_AddrOf, cast, context.getPointerType(cast->getType()), clang::VK_PRValue);
    child = apply(clang::UO_Deref, address, cast->getType(), cast->getValueKind());
  }
}

}  // namespace

void repairAddressSpaceCasts(clang::Stmt& statement, const clang::ASTContext& context) {
  addConversions(statement, context);
  readThroughPointers(statement, context);
}

}  // namespace heddle::compiler
