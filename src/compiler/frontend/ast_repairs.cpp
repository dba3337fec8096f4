#include "compiler/frontend/ast_repairs.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Diagnostic.h>

#include "compiler/frontend/address_space_casts.h"
#include "compiler/frontend/constant_folding.h"

namespace heddle::compiler {
namespace {

void repairInline(clang::FunctionDecl& function) {
  // Clang emits no body for an inline function that has this attribute.
  function.dropAttr<clang::NoInlineAttr>();
  // Nor does it emit the entry of an inline kernel.
  if (function.hasAttr<clang::DeviceKernelAttr>()) function.setInlineSpecified(false);
}

// Clang gives up on `event_t events[2] = {0}` without a word, and then crashes on what is left.
void refuseBrokenInitializer(const clang::VarDecl& variable) {
  clang::DiagnosticsEngine& diagnostics = variable.getASTContext().getDiagnostics();
  const clang::Expr* value = variable.getInit();
  if (value == nullptr || !value->containsErrors() || diagnostics.hasErrorOccurred()) return;
  diagnostics.Report(variable.getLocation(),
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                 "each element of %0 needs a cast to its type"))
      << &variable;
}

// Clang 22 crashes on `queue = 0` and `queue == 0`, since it takes the queue for a pointer.
void repairNullQueue(clang::Stmt& statement) {
  auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement);
  if (cast != nullptr && cast->getCastKind() == clang::CK_NullToPointer &&
      cast->getType()->isQueueT()) {
    cast->setCastKind(clang::CK_ZeroToOCLOpaqueType);
  }
}

// Clang gives a program-scope sampler no storage, yet loads from it wherever it is not a call's
// argument. Returns the sampler's initializer, or null if `expression` names no such sampler.
clang::Expr* programScopeSamplerValue(clang::Expr* expression) {
  auto* name =
      expression ? llvm::dyn_cast<clang::DeclRefExpr>(expression->IgnoreParens()) : nullptr;
  auto* sampler = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  const bool isOne = sampler && sampler->getType()->isSamplerT() && sampler->hasGlobalStorage();
  return isOne ? const_cast<clang::Expr*>(sampler->getAnyInitializer()) : nullptr;
}

// Clang crashes on a block in parentheses, braces or a cast. Other expressions stay as they are.
clang::Expr* bareBlock(clang::Expr* value) {
  if (value->getType().isNull() || !value->getType()->isBlockPointerType()) return value;
  if (auto* cast = llvm::dyn_cast<clang::CStyleCastExpr>(value->IgnoreParens());
      cast && cast->getSubExpr()->getType()->isBlockPointerType())
    return bareBlock(cast->getSubExpr());
  auto* list = llvm::dyn_cast<clang::InitListExpr>(value->IgnoreParens());
  return list != nullptr && list->getNumInits() == 1 ? bareBlock(list->getInit(0))
                                                     : value->IgnoreParens();
}

// Clang passes the address of a sampler whose declaration has no initializer.
void readSamplerArguments(clang::CallExpr& call, const clang::ASTContext& context) {
  for (unsigned index = 0; index < call.getNumArgs(); ++index) {
    clang::Expr* argument = call.getArg(index);
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(argument->IgnoreParens());
    const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || !variable->getType()->isSamplerT() ||
        !variable->hasExternalStorage())
      continue;
    call.setArg(index, clang::ImplicitCastExpr::Create(context, context.OCLSamplerTy,
                                                       clang::CK_LValueToRValue, argument, nullptr,
                                                       clang::VK_PRValue, {}));
  }
}

void repairSamplerCopy(clang::Stmt& statement) {
  auto* read = llvm::dyn_cast<clang::CastExpr>(&statement);
  if (read == nullptr || read->getCastKind() != clang::CK_LValueToRValue) return;
  if (clang::Expr* value = programScopeSamplerValue(read->getSubExpr())) {
    read->setCastKind(clang::CK_NoOp);
    read->setSubExpr(value);
  }
}

// In C++ a comma, an assignment and an increment hand an lvalue on.
bool hidesSwizzle(const clang::Expr& wrapper) {
  const clang::Expr* value = wrapper.IgnoreParens();
  if (!value->isGLValue()) return false;
  if (const auto* pair = llvm::dyn_cast<clang::BinaryOperator>(value))
    return hidesSwizzle(pair->isCommaOp() ? *pair->getRHS() : *pair->getLHS());
  const auto* step = llvm::dyn_cast<clang::UnaryOperator>(value);
  return step != nullptr && step->isPrefix() ? hidesSwizzle(*step->getSubExpr())
                                             : llvm::isa<clang::ExtVectorElementExpr>(value);
}

// Clang writes `v.odd[i]` as if the components were neighbours. This makes it `v[table(i)]`, where
// the table has four bits for each component.
void repairSwizzleSubscript(clang::Stmt& statement, const clang::ASTContext& context) {
  auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&statement);
  auto* swizzle =
      element ? llvm::dyn_cast<clang::ExtVectorElementExpr>(element->getLHS()->IgnoreParens())
              : nullptr;
  if (swizzle == nullptr && element != nullptr && element->getLHS()->getType()->isExtVectorType() &&
      hidesSwizzle(*element->getLHS())) {
    clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
    diagnostics.Report(element->getExprLoc(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                   "a subscript must follow its swizzle directly"));
  }
  if (swizzle == nullptr || !swizzle->isGLValue()) return;

  llvm::SmallVector<std::uint32_t> components;
  swizzle->getEncodedElementAccess(components);
  llvm::APInt table(64, 0);
  for (const auto [place, component] : llvm::enumerate(components)) {
    table.insertBits(component, place * 4, 4);
  }

  const clang::QualType type = context.UnsignedLongTy;
  const auto number = [&](const llvm::APInt& value) {
    return clang::IntegerLiteral::Create(context, value, type, element->getExprLoc());
  };
  const auto apply = [&](clang::Expr* left, clang::BinaryOperatorKind kind, clang::Expr* right) {
    return clang::BinaryOperator::Create(context, left, right, kind, type, clang::VK_PRValue,
                                         clang::OK_Ordinary, element->getExprLoc(), {});
  };
  clang::Expr* place = clang::ImplicitCastExpr::Create(
      context, type, clang::CK_IntegralCast, element->getRHS(), nullptr, clang::VK_PRValue, {});
  clang::Expr* bits =
      apply(number(table), clang::BO_Shr, apply(place, clang::BO_Mul, number({64, 4})));
  clang::Expr* vector = swizzle->getBase();
  if (swizzle->isArrow()) {
    vector = clang::UnaryOperator::Create(context, vector, clang::UO_Deref,
                                          vector->getType()->getPointeeType(), clang::VK_LValue,
                                          clang::OK_Ordinary, vector->getExprLoc(), false, {});
  }
  element->setLHS(vector);
  element->setRHS(apply(bits, clang::BO_And, number({64, 15})));
  repairSwizzleSubscript(statement, context);
}

void repair(clang::Stmt* statement, const clang::ASTContext& context) {
  if (statement == nullptr) return;
  if (auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) repair(block->getBody(), context);
  if (auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(statement))
    repair(argument->getExpr(), context);
  if (auto* member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(statement))
    repair(member->getExpr(), context);
  if (auto* list = llvm::dyn_cast<clang::InitListExpr>(statement))
    repair(list->getArrayFiller(), context);
  if (auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) readSamplerArguments(*call, context);
  if (auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (clang::Decl* local : declarations->decls()) {
      if (llvm::isa<clang::RecordDecl>(local)) repairAst(*local);
      auto* variable = llvm::dyn_cast<clang::VarDecl>(local);
      if (clang::Expr* value = variable ? programScopeSamplerValue(variable->getInit()) : nullptr)
        variable->setInit(value);
      if (variable == nullptr) continue;
      refuseBrokenInitializer(*variable);
      // Clang crashes where a block captures a sampler as a constant.
      if (clang::QualType type = variable->getType();
          type->isSamplerT() && variable->hasLocalStorage()) {
        clang::Qualifiers qualifiers = type.getQualifiers();
        qualifiers.removeConst();
        variable->setType(context.getQualifiedType(context.OCLSamplerTy, qualifiers));
      }
    }
  }
  for (clang::Stmt*& child : statement->children()) {
    if (auto* value = llvm::dyn_cast_if_present<clang::Expr>(child)) child = bareBlock(value);
    repair(child, context);
  }

  repairNullQueue(*statement);
  repairAddressSpaceCasts(*statement, context);
  repairSamplerCopy(*statement);
  repairSwizzleSubscript(*statement, context);
  hideDivisorFromFolding(*statement, context);
}

// A constant must stay as it is, but the functions in it are code.
void repairFunctionsIn(clang::Stmt* constant, const clang::ASTContext& context) {
  if (constant == nullptr) return;
  if (llvm::isa<clang::LambdaExpr, clang::BlockExpr>(constant)) return repair(constant, context);
  for (clang::Stmt* part : constant->children()) {
    repairFunctionsIn(part, context);
  }
}

}  // namespace

void repairAst(clang::Decl& declaration) {
  if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
      function && function->isInlined())
    repairInline(*function);
  if (declaration.isTemplated()) return;  // Each instance comes here too.
  if (llvm::isa<clang::FunctionDecl>(declaration)) {
    repair(declaration.getBody(), declaration.getASTContext());
    if (auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
        repair(initializer->getInit(), declaration.getASTContext());
      }
    }
  } else if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    if (variable->getType()->isBlockPointerType() && variable->hasInit())
      variable->setInit(bareBlock(variable->getInit()));
    const bool runsCode = declaration.getLangOpts().CPlusPlus && variable->hasGlobalStorage() &&
                          !variable->hasConstantInitialization();
    if (runsCode) {
      repair(variable->getInit(), declaration.getASTContext());
    } else {
      repairFunctionsIn(variable->getInit(), declaration.getASTContext());
    }
  } else if (auto* friendship = llvm::dyn_cast<clang::FriendDecl>(&declaration)) {
    auto* function = llvm::dyn_cast_if_present<clang::FunctionDecl>(friendship->getFriendDecl());
    if (function != nullptr && function->doesThisDeclarationHaveABody()) repairAst(*function);
  } else if (auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* member : scope->decls()) {
      repairAst(*member);
    }
  }
}

}  // namespace heddle::compiler
