// Steps in where Clang's semantic analysis would crash or refuse a valid program.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaOpenCL.h>

#include "compiler/support/wrap.h"

namespace heddle::compiler {

// It returns true if the call has errors.
using Check = bool(clang::SemaOpenCL& sema, clang::CallExpr& call);
using GetType = clang::TypeSourceInfo*(clang::Sema& sema, clang::Declarator& declarator);

HEDDLE_WRAP(Check, checkTransfer, "_ZN5clang10SemaOpenCL18checkBuiltinRWPipeEPNS_8CallExprE");
HEDDLE_WRAP(Check, checkReserve, "_ZN5clang10SemaOpenCL25checkBuiltinReserveRWPipeEPNS_8CallExprE");
HEDDLE_WRAP(Check, checkCommit, "_ZN5clang10SemaOpenCL24checkBuiltinCommitRWPipeEPNS_8CallExprE");
HEDDLE_WRAP(Check, checkEnqueue, "_ZN5clang10SemaOpenCL25checkBuiltinEnqueueKernelEPNS_8CallExprE");
HEDDLE_WRAP(GetType, getType, "_ZN5clang4Sema20GetTypeForDeclaratorERNS_10DeclaratorE");
// clang-format off
HEDDLE_WRAP(decltype(clang::CXXNewExpr::Create), makeNew, "_ZN5clang10CXXNewExpr6CreateERKNS_10ASTContextEbPNS_12FunctionDeclES5_RKNS_28ImplicitAllocationParametersEbN4llvm8ArrayRefIPNS_4ExprEEENS_11SourceRangeESt8optionalISC_ENS_25CXXNewInitializationStyleESC_NS_8QualTypeEPNS_14TypeSourceInfoESE_SE_");
// clang-format on

namespace {

// Clang takes a pipe for a plain name of a plain type, and crashes on `(p)`, `c ? p : q` or a
// typedef. So it gets a stand-in.
bool checkWithNamedPipe(Check& check, clang::SemaOpenCL& sema, clang::CallExpr& call) {
  if (call.getNumArgs() == 0 || !call.getArg(0)->getType()->isPipeType()) return check(sema, call);
  clang::Expr* pipe = call.getArg(0);

  clang::ASTContext& context = sema.getASTContext();
  const clang::QualType type = pipe->getType().getCanonicalType();
  auto* standIn = clang::ImplicitParamDecl::Create(context, context.getTranslationUnitDecl(), {},
                                                   nullptr, type, clang::ImplicitParamKind::Other);
  if (!type->castAs<clang::PipeType>()->isReadOnly()) {
    standIn->addAttr(clang::OpenCLAccessAttr::CreateImplicit(
        context, {}, clang::OpenCLAccessAttr::Keyword_write_only));
  }

  call.setArg(0, clang::DeclRefExpr::Create(context, {}, {}, standIn, false, pipe->getBeginLoc(),
                                            type, clang::VK_LValue));
  const bool hasErrors = check(sema, call);
  call.setArg(0, pipe);
  return hasErrors;
}

bool namesMethod(const clang::Declarator& declarator) {
  const clang::CXXScopeSpec& scope = declarator.getCXXScopeSpec();
  return scope.isSet() && scope.getScopeRep().getKind() == clang::NestedNameSpecifier::Kind::Type;
}

}  // namespace

bool checkTransferInstead(clang::SemaOpenCL& sema, clang::CallExpr& call) {
  return checkWithNamedPipe(checkTransfer, sema, call);
}

bool checkReserveInstead(clang::SemaOpenCL& sema, clang::CallExpr& call) {
  return checkWithNamedPipe(checkReserve, sema, call);
}

bool checkCommitInstead(clang::SemaOpenCL& sema, clang::CallExpr& call) {
  return checkWithNamedPipe(checkCommit, sema, call);
}

// Clang refuses an array as the place for the new event.
bool checkEnqueueInstead(clang::SemaOpenCL& sema, clang::CallExpr& call) {
  for (unsigned index = 0; index < call.getNumArgs(); ++index) {
    if (call.getArg(index)->getType()->isArrayType())
      call.setArg(index, sema.SemaRef.DefaultFunctionArrayConversion(call.getArg(index)).get());
  }
  return checkEnqueue(sema, call);
}

// Clang gives a friend function the address space of a method, which no other declaration matches.
clang::TypeSourceInfo* getTypeInstead(clang::Sema& sema, clang::Declarator& declarator) {
  clang::TypeSourceInfo* written = getType(sema, declarator);
  if (!declarator.getDeclSpec().isFriendSpecified() || namesMethod(declarator)) return written;

  if (const auto* type = llvm::dyn_cast<clang::FunctionProtoType>(written->getType())) {
    clang::FunctionProtoType::ExtProtoInfo details = type->getExtProtoInfo();
    details.TypeQuals.removeAddressSpace();
    written->overrideType(sema.getASTContext().getFunctionType(type->getReturnType(),
                                                               type->getParamTypes(), details));
  }
  return written;
}

// Clang gives the result of `new` no address space, and its code then takes that for private
// memory.
clang::CXXNewExpr* makeNewInstead(const clang::ASTContext& context, bool isGlobal,
                                  clang::FunctionDecl* allocator, clang::FunctionDecl* deallocator,
                                  const clang::ImplicitAllocationParameters& implicit,
                                  bool wantsSize, llvm::ArrayRef<clang::Expr*> placement,
                                  clang::SourceRange parentheses,
                                  std::optional<clang::Expr*> length,
                                  clang::CXXNewInitializationStyle style, clang::Expr* initializer,
                                  clang::QualType type, clang::TypeSourceInfo* written,
                                  clang::SourceRange range, clang::SourceRange arguments) {
  if (const clang::QualType object = type->getPointeeType();
      !object.hasAddressSpace() && !object->isDependentType())
    type =
        context.getPointerType(context.getAddrSpaceQualType(object, clang::LangAS::opencl_generic));
  return makeNew(context, isGlobal, allocator, deallocator, implicit, wantsSize, placement,
                 parentheses, length, style, initializer, type, written, range, arguments);
}

}  // namespace heddle::compiler
