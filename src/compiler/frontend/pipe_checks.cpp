// Clang's checks of the pipe functions take the pipe for a plain name, and crash on `(p)` or
// `c ? p : q`. The compiler is linked with --wrap for each check, which then sees a stand-in.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Sema/SemaOpenCL.h>

namespace heddle::compiler {
namespace {

using Check = bool(clang::SemaOpenCL& sema, clang::CallExpr& call);

bool checkWithNamedPipe(Check& check, clang::SemaOpenCL& sema, clang::CallExpr& call) {
  if (call.getNumArgs() == 0 || !call.getArg(0)->getType()->isPipeType()) return check(sema, call);
  clang::Expr* pipe = call.getArg(0);

  clang::ASTContext& context = sema.getASTContext();
  const clang::QualType type = pipe->getType();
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

}  // namespace

#define HEDDLE_WRAP_CHECK(name, symbol)                                             \
  Check clangs##name asm("__real__ZN5clang10SemaOpenCL" symbol "EPNS_8CallExprE");  \
  Check wrapped##name asm("__wrap__ZN5clang10SemaOpenCL" symbol "EPNS_8CallExprE"); \
  bool wrapped##name(clang::SemaOpenCL& sema, clang::CallExpr& call) {              \
    return checkWithNamedPipe(clangs##name, sema, call);                            \
  }

HEDDLE_WRAP_CHECK(Transfer, "18checkBuiltinRWPipe")
HEDDLE_WRAP_CHECK(Reserve, "25checkBuiltinReserveRWPipe")
HEDDLE_WRAP_CHECK(Commit, "24checkBuiltinCommitRWPipe")

}  // namespace heddle::compiler
