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
  if (given == space || given == LangAS::Default || space == LangAS::Default ||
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
// operand as a value, which has no address space.
void dropAddressSpaceCasts(clang::Expr& read, const clang::ASTContext& context) {
  clang::Expr* inner = read.IgnoreParens();
  if (auto* choice = llvm::dyn_cast<clang::AbstractConditionalOperator>(inner)) {
    dropAddressSpaceCasts(*choice->getTrueExpr(), context);
    dropAddressSpaceCasts(*choice->getFalseExpr(), context);
  } else if (auto* pair = llvm::dyn_cast<clang::BinaryOperator>(inner); pair && pair->isCommaOp()) {
    dropAddressSpaceCasts(*pair->getRHS(), context);
  } else if (auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(inner)) {
    if (element->getBase()->getType()->isVectorType())
      dropAddressSpaceCasts(*element->getBase(), context);
  } else if (auto* cast = llvm::dyn_cast<clang::CastExpr>(inner); cast && cast->isGLValue()) {
    if (cast->getCastKind() == clang::CK_AddressSpaceConversion) {
      // A reinterpret_cast to a generic reference has this kind too, and must keep its new type.
      const bool keepsType =
          context.hasSameUnqualifiedType(cast->getType(), cast->getSubExpr()->getType());
      cast->setCastKind(keepsType && !cast->changesVolatileQualification()
                            ? clang::CK_NoOp
                            : clang::CK_LValueBitCast);
    }
    // Clang emits the operand of any other cast as an lvalue.
    if (cast->getCastKind() == clang::CK_NoOp && !cast->changesVolatileQualification())
      dropAddressSpaceCasts(*cast->getSubExpr(), context);
  }
}

void repairRead(clang::Stmt& statement, const clang::ASTContext& context) {
  // This reads its operand without a cast that says so.
  if (auto* bits = llvm::dyn_cast<clang::AsTypeExpr>(&statement))
    dropAddressSpaceCasts(*bits->getSrcExpr(), context);
  auto* read = llvm::dyn_cast<clang::CastExpr>(&statement);
  if (read != nullptr && read->getCastKind() == clang::CK_LValueToRValue &&
      !read->getType()->isRecordType())
    dropAddressSpaceCasts(*read->getSubExpr(), context);
}

}  // namespace

void repairAddressSpaceCasts(clang::Stmt& statement, const clang::ASTContext& context) {
  addConversions(statement, context);
  repairRead(statement, context);
}

}  // namespace heddle::compiler
